//! What each format makes of changes, of hostile text and of sheer size.

use super::*;
use crate::diff::tests::surface;

fn compare(edits: &[(&str, &str)]) -> Review {
    let subject =
        |edits| Snapshot { label: "map".into(), surface: surface(edits), map: None, api: None };
    Review::comparison(&subject(&[]), &subject(edits))
}

#[test]
fn prose_changes_word_by_word_and_long_stretches_are_cut() {
    let marked = |pieces: Vec<Piece>| -> String {
        let mark = |piece: Piece| match piece.mark {
            Mark::Kept => piece.text,
            Mark::Removed => format!("[-{}-]", piece.text),
            Mark::Added => format!("[+{}+]", piece.text),
        };
        pieces.into_iter().map(mark).collect()
    };
    assert_eq!(
        marked(words::compare("Find old orders, é.", "Get new orders, é.")),
        "[-Find old-][+Get new+] orders, é."
    );
    assert_eq!(marked(words::compare("get(id)", "get(id, size?)")), "get(id[+, size?+])");
    assert_eq!(marked(words::compare("a(x?)\nb(y?)\nc", "a(x?)\nc")), "a(x?)\n[-b(y?)\n-]c");
    let long = "é".repeat(200);
    let brief = marked(words::brief(&words::compare(&format!("{long} a"), &format!("{long} b"))));
    assert_eq!(brief, format!("…{} [-a-][+b+]", "é".repeat(39)));
}

#[test]
fn power_is_told_apart_from_breakage() {
    let review = compare(&[("{pin: false}", "{pin: true}"), ("[open, closed]", "[open]")]);
    let comment = markdown(&review);
    assert!(comment.contains("**1 breaking change, 1 gain of power.**"), "{comment}");
    assert!(comment.contains("### Breaking (1)\n\n- **enum-narrowed**: `state` no longer takes `\"closed\"`\n  - `look.list` ← `GET /orders`\n"), "{comment}");
    assert!(comment.contains("### Gains power (1)\n\n- **pin-changed**: `force`"), "{comment}");
    assert!(compare(&[("force: {pin: false}, ", "")]).is_breaking());
    assert!(review.is_breaking() && !compare(&[]).is_breaking());
}

#[test]
fn foreign_text_stays_text() {
    let review = compare(&[
        ("Find orders.", "\"</pre><script>x</script> @admin #1 [a](http://b) www.c.d\""),
        ("[open, closed]", "[open, closed, \"`<img src=x>`\"]"),
    ]);
    let page = html(&review).unwrap();
    assert_eq!(page.matches("<script").count(), 1);
    assert!(!page.contains("<img") && page.contains("&lt;img"));
    let comment = markdown(&review);
    for live in ["<script>", "@admin", "#1", "](http://", "www.c", "`<img"] {
        assert!(!comment.contains(live), "{live} in {comment}");
    }
}

#[test]
fn a_comment_fits_however_much_changed_and_leaves_no_section_out() {
    let mut review = compare(&[("force: {pin: false}, ", ""), ("[open, closed]", "[open]")]);
    let comparison = review.comparison.as_mut().unwrap();
    let many = (0..3000).flat_map(|index| {
        let numbered = move |change: &Change| Change {
            message: format!("é{index}").repeat(30),
            ..change.clone()
        };
        comparison.changes.iter().map(numbered)
    });
    comparison.sections = changes::sections(&many.collect::<Vec<_>>());
    let comment = markdown(&review);
    assert!((50_000..=65_536).contains(&comment.len()), "{}", comment.len());
    assert!(comment.contains("**enum-narrowed**") && comment.contains("**pin-lifted**"));
    assert!(
        comment.contains("more; `--format html` shows them all.")
            && comment.ends_with("</details>")
    );
}
