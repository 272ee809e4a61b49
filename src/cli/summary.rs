//! What a first consolidation came to, in a few lines.

use itertools::Itertools;
use toolfold_runtime::surface::Surface;

use super::term::{BOLD, DIM, plain};
use crate::fold;
use crate::project::Project;
use crate::text::prose::counted;

/// Operations into tools, and tokens before and after.
pub fn folding(project: &Project) -> String {
    let unfolded = fold::unfolded(&project.api);
    let before = fold::listing_tokens(&unfolded.tools);
    // Freeing a large surface takes as long as counting it.
    rayon::spawn(|| drop(unfolded));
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
    let [resident, on_demand, excluded] = operations(surface);
    format!(
        "{BOLD}{}{BOLD:#}: {} → {BOLD}{}{BOLD:#} \
         {DIM}({resident} resident, {on_demand} on demand, {excluded} excluded){DIM:#}",
        plain(&surface.service.title),
        counted(resident + on_demand + excluded, "operation"),
        counted(surface.tools.len(), "tool"),
    )
}

/// How many are resident, on demand and excluded.
pub fn operations(surface: &Surface) -> [usize; 3] {
    // An operation counts where it is placed, or else with the first job that runs it.
    let actions = surface.actions().sorted_by_key(|(_, action)| action.job.is_some());
    let all = actions
        .flat_map(|(tool, it)| it.operations_and_steps().map(move |it| (tool, &it.endpoint)));
    let all = all.filter(|(_, endpoint)| !endpoint.is_job()).unique_by(|(_, endpoint)| *endpoint);
    let (resident, on_demand): (Vec<_>, Vec<_>) = all.partition(|(tool, _)| tool.is_some());
    [resident.len(), on_demand.len(), surface.excluded.len()]
}
