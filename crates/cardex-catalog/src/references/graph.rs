//! The versions around one version, joined by their stored references.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use super::inbound::Inbound;
use super::on_cycles;
use crate::records::Reference;
use crate::{ArtifactId, Error, ErrorKind, GroupId, Reader, Result, VersionEntry};

const EDGE_LIMIT: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Outbound,
    Inbound,
}

#[derive(Debug, Default)]
pub struct Graph<'a> {
    /// The root comes first.
    pub nodes: Vec<Node<'a>>,
    /// The places in `nodes` of the user and the used, and the name of the reference.
    pub edges: BTreeSet<(usize, usize, &'a str)>,
    /// How many steps the farthest node is from the root.
    pub depth: usize,
    places: HashMap<Coordinates<'a>, usize>,
}

#[derive(Debug)]
pub struct Node<'a> {
    pub coordinates: Coordinates<'a>,
    /// `None` for a target that is absent or hidden.
    pub entry: Option<&'a VersionEntry>,
    pub on_cycle: bool,
}

/// A group, an artifact and a version.
pub type Coordinates<'a> = (GroupId, &'a ArtifactId, &'a str);

impl<'a> Reader<'a> {
    /// Walks each direction on its own, for up to `depth` steps.
    pub fn graph(&self, root: &'a VersionEntry, directions: &[Direction], depth: usize) -> Result<Graph<'a>> {
        let mut graph = Graph::default();
        graph.place(Node::of(root));
        for direction in directions {
            self.walk(&mut graph, *direction, depth)?;
        }
        let on_cycle = on_cycles(graph.nodes.len(), graph.edges.iter().map(|(from, to, _)| (*from, *to)));
        graph.nodes.iter_mut().zip(on_cycle).for_each(|(node, on_cycle)| node.on_cycle = on_cycle);
        Ok(graph)
    }

    fn walk(&self, graph: &mut Graph<'a>, direction: Direction, depth: usize) -> Result<()> {
        let (mut waiting, mut seen, mut inbound) = (VecDeque::from([(0, 0)]), HashSet::from([0]), Inbound::new(*self));
        while let Some((here, steps)) = waiting.pop_front() {
            graph.depth = graph.depth.max(steps);
            let Some(entry) = graph.nodes[here].entry.filter(|_| steps < depth) else { continue };
            let neighbours: Vec<_> = match direction {
                Direction::Outbound => {
                    entry.version.content.references.iter().map(|one| (self.node(one), &*one.name)).collect()
                }
                Direction::Inbound => {
                    inbound.take(entry).iter().filter_map(|one| Some((Node::of(one.user), one.name?))).collect()
                }
            };
            for (node, name) in neighbours {
                let there = graph.place(node);
                graph.edges.insert(if direction == Direction::Outbound {
                    (here, there, name)
                } else {
                    (there, here, name)
                });
                waiting.extend(seen.insert(there).then_some((there, steps + 1)));
            }
            if graph.edges.len() > EDGE_LIMIT {
                let message = format!("the graph has more edges than the limit of {EDGE_LIMIT}; ask for less depth");
                return Err(Error::new(ErrorKind::TooLarge, message));
            }
        }
        Ok(())
    }

    fn node(&self, reference: &'a Reference) -> Node<'a> {
        let dangling = || {
            let version = reference.version.as_deref().unwrap_or("branch=latest");
            Node { coordinates: (reference.group(), &reference.artifact_id, version), entry: None, on_cycle: false }
        };
        self.target(reference).map_or_else(dangling, |entry| Node::of(entry))
    }
}

impl<'a> Node<'a> {
    fn of(entry: &'a VersionEntry) -> Self {
        Self {
            coordinates: (entry.scope.group.clone(), &entry.scope.id, &entry.version.id),
            entry: Some(entry),
            on_cycle: false,
        }
    }
}

impl<'a> Graph<'a> {
    fn place(&mut self, node: Node<'a>) -> usize {
        *self.places.entry(node.coordinates.clone()).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }
}
