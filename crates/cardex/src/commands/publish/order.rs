//! Puts documents in an order in which each comes after those that it refers to.

use cardex_catalog::slug;
use cardex_formats::{ArtifactType, Description};

use super::plan::Planned;

/// The places of documents that can be sent together, wave after wave; and of those that a circle keeps waiting.
pub fn waves(planned: &[Planned]) -> (Vec<Vec<usize>>, Vec<usize>) {
    let mut users = vec![Vec::new(); planned.len()];
    let mut unmet = vec![0; planned.len()];
    let references =
        planned.iter().enumerate().flat_map(|(user, one)| one.needs.iter().map(move |need| (user, need.1)));
    for (user, target) in references.chain(needs_of_workflows(planned)) {
        users[target].push(user);
        unmet[user] += 1;
    }
    let (mut waves, mut wave) = (Vec::new(), Vec::from_iter((0..planned.len()).filter(|place| unmet[*place] == 0)));
    while !wave.is_empty() {
        let mut next = Vec::new();
        for user in wave.iter().flat_map(|place| &users[*place]) {
            unmet[*user] -= 1;
            next.extend((unmet[*user] == 0).then_some(*user));
        }
        waves.push(std::mem::replace(&mut wave, next));
    }
    (waves, (0..planned.len()).filter(|place| unmet[*place] > 0).collect())
}

/// A workflow is checked against the catalog, so it waits for all other types, and for the workflows that it names.
fn needs_of_workflows(planned: &[Planned]) -> Vec<(usize, usize)> {
    let describe = |one: &Planned| {
        let analyze = || one.artifact_type.analyze(&one.document.document()).unwrap_or_default().description;
        (one.artifact_type == ArtifactType::Workflow).then(analyze)
    };
    let workflows: Vec<_> = planned.iter().map(describe).collect();
    let needs = |user: &Description, target: usize| {
        workflows[target].as_ref().is_none_or(|other| {
            let id = slug(planned[target].name.as_deref().or(other.name.as_deref()).unwrap_or_default());
            user.links.iter().any(|link| link.artifact == id)
        })
    };
    let users = workflows.iter().enumerate().filter_map(|(place, user)| Some((place, user.as_ref()?)));
    let pairs = users.flat_map(|user| (0..planned.len()).map(move |target| (user, target)));
    pairs
        .filter(|((place, user), target)| place != target && needs(user, *target))
        .map(|(user, target)| (user.0, target))
        .collect()
}
