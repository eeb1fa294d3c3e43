//! Finds the circles in a directed graph, without recursion.

/// For each node, whether a path leads from it back to it. Edges are pairs of node numbers.
pub(crate) fn on_cycles(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Vec<bool> {
    let (mut forward, mut backward) = (vec![Vec::new(); nodes], vec![Vec::new(); nodes]);
    for (from, to) in edges {
        forward[from].push(to);
        backward[to].push(from);
    }
    // Kosaraju's algorithm: going backwards from whatever finished last stays within one component.
    let mut component = vec![None; nodes];
    for start in finishing_order(&forward).into_iter().rev() {
        let mut waiting = vec![start];
        while let Some(node) = waiting.pop() {
            if component[node].is_none() {
                component[node] = Some(start);
                waiting.extend(&backward[node]);
            }
        }
    }
    (0..nodes).map(|node| forward[node].iter().any(|next| component[*next] == component[node])).collect()
}

fn finishing_order(forward: &[Vec<usize>]) -> Vec<usize> {
    let (mut finished, mut seen) = (Vec::new(), vec![false; forward.len()]);
    let mut waiting: Vec<_> = (0..forward.len()).map(|node| (node, false)).collect();
    while let Some((node, leaving)) = waiting.pop() {
        if leaving {
            finished.push(node);
        } else if !std::mem::replace(&mut seen[node], true) {
            waiting.push((node, true));
            waiting.extend(forward[node].iter().map(|next| (*next, false)));
        }
    }
    finished
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_the_transitive_closure(edges in prop::collection::vec((0..8usize, 0..8usize), 0..14)) {
            let mut reaches = [[false; 8]; 8];
            edges.iter().for_each(|(from, to)| reaches[*from][*to] = true);
            for (via, from, to) in (0..512).map(|n| (n / 64, n / 8 % 8, n % 8)) {
                reaches[from][to] |= reaches[from][via] && reaches[via][to];
            }
            prop_assert_eq!(super::on_cycles(8, edges), (0..8).map(|node| reaches[node][node]).collect::<Vec<_>>());
        }
    }
}
