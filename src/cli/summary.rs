//! What a first consolidation came to, in a few lines.

use super::term::{BOLD, DIM, plain};
use crate::fold;
use crate::project::Project;

/// Operations into tools, and tokens before and after.
pub fn folding(project: &Project) -> String {
    let before = fold::listing_tokens(&fold::unfolded(&project.api).tools);
    let after = fold::listing_tokens(&project.surface.tools);
    let doubts = project.map.placements().filter(|placed| placed.review.is_some()).count();
    let mut text = counts(project);
    text += &format!("\n  tokens: {before} with one tool per operation → {BOLD}{after}{BOLD:#}");
    if doubts > 0 {
        text += &format!("\n  to review: {doubts}, marked `# review:` in the map");
    }
    text
}

pub fn counts(project: &Project) -> String {
    let surface = &project.surface;
    let (mut resident, mut on_demand) = (0, 0);
    for (tool, action) in surface.actions() {
        *(if tool.is_some() { &mut resident } else { &mut on_demand }) += action.operations.len();
    }
    let excluded = surface.excluded.len();
    format!(
        "{BOLD}{}{BOLD:#}: {} operations → {BOLD}{} tools{BOLD:#} \
         {DIM}({resident} resident, {on_demand} on demand, {excluded} excluded){DIM:#}",
        plain(&surface.service.title),
        resident + on_demand + excluded,
        surface.tools.len(),
    )
}
