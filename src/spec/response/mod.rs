//! Reads what an operation returns when it succeeds.

mod outline;
mod schemas;

use itertools::Itertools;
use toolfold_runtime::surface::BodyFormat;

use super::node::Node;
use super::style::header_prefix;
use super::{media, xml};
use crate::api::Response;
pub(super) use outline::add_outline;
pub(super) use schemas::ReplySchemas;

/// All but the outline, which needs the schemas that this one refers to.
pub(super) fn read<'a>(operation: &Node<'a>, schemas: &mut ReplySchemas<'a>) -> Response {
    let declared = operation.entries("responses");
    let mut replies: Vec<(u16, &Node<'a>)> = (declared.iter())
        .filter_map(|(code, node)| Some((code.replace(['X', 'x'], "0").parse().ok()?, node)))
        .filter(|(status, _)| (100..400).contains(status))
        .sorted_by_key(|(status, _)| *status)
        .collect();
    let statuses = replies.iter().map(|(status, _)| *status).collect();
    if replies.is_empty() {
        let default = declared.iter().find(|(code, _)| *code == "default");
        replies.extend(default.map(|(_, node)| (200, node)));
    }
    let (mut headers, mut media_types, mut schema) = (Vec::new(), Vec::new(), None);
    for (status, reply) in replies {
        let Some(reply) = reply.followed() else { continue };
        for (name, header) in reply.entries("headers") {
            headers.push(header_prefix(&header).as_deref().unwrap_or(name).to_ascii_lowercase());
        }
        if (200..300).contains(&status) {
            let content = media::content(&reply);
            let best = || media::schema(&content.first()?.1);
            schema = schema.or_else(best).or_else(|| reply.raw("schema"));
            media_types.extend(content.iter().map(|(name, _)| *name));
        }
    }
    let is_xml = media_types.first().and_then(|it| media::format_of(it)) == Some(BodyFormat::Xml);
    Response {
        xml_lists: schema.as_ref().filter(|_| is_xml).map(xml::repeating).unwrap_or_default(),
        statuses,
        media_types: media_types.into_iter().unique().map(String::from).collect(),
        headers: headers.into_iter().sorted().dedup().collect(),
        schema: schema.map(|node| schemas.copy(&node, 0)),
        ..Response::default()
    }
}
