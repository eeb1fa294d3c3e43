//! Puts documents in an order in which each comes after those that it refers to.

use super::plan::Planned;

/// The places of documents that can be sent together, wave after wave; and of those that a circle keeps waiting.
pub fn waves(planned: &[Planned]) -> (Vec<Vec<usize>>, Vec<usize>) {
    let mut users = vec![Vec::new(); planned.len()];
    for (place, one) in planned.iter().enumerate() {
        one.needs.iter().for_each(|(_, target)| users[*target].push(place));
    }
    let mut unmet: Vec<_> = planned.iter().map(|one| one.needs.len()).collect();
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
