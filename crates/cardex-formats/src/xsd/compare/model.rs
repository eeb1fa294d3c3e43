//! What a type allows, with its base types and groups written out.

use std::cell::Cell;

use super::particle::{Compositor, Occurs, Particle, Term};
use crate::Unreadable;
use crate::syntax::MAX_DEPTH;
use crate::xml::grammar::listed;
use crate::xml::{Name, Node, PlainAttributes, children};
use crate::xsd::grammar::FACETS;
use crate::xsd::is_set;
use crate::xsd::schemas::{Schemas, Space, Target};

/// Groups that each use the next twice double at every step.
const MAX_EXPANSION: usize = 2_000_000;

#[derive(Default)]
pub(super) struct Model<'a> {
    /// `None` for a type that holds elements or nothing.
    pub value: Option<Variety<'a>>,
    /// The facets of each restriction, from the base type to this one.
    pub facets: Vec<Vec<Node<'a>>>,
    pub particles: Vec<Particle<'a>>,
    /// A later declaration of a name replaces an earlier one.
    pub attributes: Vec<Node<'a>>,
    pub any_attribute: Option<Node<'a>>,
    pub mixed: bool,
    /// Base types and groups that were not supplied.
    pub unknown: Vec<Name<'a>>,
    /// The constructs of XML Schema 1.1, which are compared only as text.
    pub opaque: Vec<Node<'a>>,
}

pub(super) enum Variety<'a> {
    Builtin(&'a str),
    List(Target<'a>),
    Union(Vec<Target<'a>>),
}

/// One side of a comparison.
pub(super) struct Side<'a> {
    pub schemas: Schemas<'a>,
    expanded: Cell<usize>,
}

impl<'a> Side<'a> {
    pub fn new(schemas: Schemas<'a>) -> Self {
        Self { schemas, expanded: Cell::new(0) }
    }

    /// Takes a type, a group or an attribute group.
    pub fn model(&self, target: Target<'a>) -> Result<Model<'a>, Unreadable> {
        let mut model = Model::default();
        self.include(target, &mut model, 0)?;
        Ok(model)
    }

    /// Counts work that grows with the written-out schema. Long names and values count as several parts.
    fn spend(&self, parts: usize) -> Result<(), Unreadable> {
        self.expanded.set(self.expanded.get() + parts);
        if self.expanded.get() > MAX_EXPANSION {
            return Err(Unreadable::Limit(format!("the schema expands past the limit of {MAX_EXPANSION} parts")));
        }
        Ok(())
    }

    /// The name that an element or attribute has in an instance.
    pub fn instance_name(&self, declaration: Node<'a>) -> Name<'a> {
        if let Some(spelled) = declaration.plain("ref") {
            return self.schemas.name(declaration, spelled);
        }
        let is_element = declaration.tag_name().name() == "element";
        let default = if is_element { "elementFormDefault" } else { "attributeFormDefault" };
        let form = declaration.plain("form").or_else(|| self.schemas.schema_of(declaration).plain(default));
        let namespace = if form == Some("qualified") { self.schemas.namespace_of(declaration) } else { "" };
        Name { namespace, local: declaration.plain("name").unwrap_or_default() }
    }

    /// The declaration that a `ref` leads to, or the node itself.
    pub fn declaration(&self, node: Node<'a>) -> Target<'a> {
        match (node.plain("ref"), Space::of(node)) {
            (Some(spelled), Some(space)) => self.schemas.resolve(space, node, spelled),
            _ => Target::Declared(node),
        }
    }

    /// The type of an element or attribute. An element without one has that of the element that it stands in for.
    pub fn type_of(&self, declaration: Node<'a>) -> Target<'a> {
        self.schemas.type_in(declaration, "type").unwrap_or_else(|| {
            let head = self.schemas.mentions(declaration).find(|(attribute, ..)| *attribute == "substitutionGroup");
            match head.map(|(.., target)| target) {
                Some(Target::Declared(head)) => self.type_of(head),
                Some(unknown) => unknown,
                None if Space::of(declaration) == Some(Space::Element) => Target::Builtin("anyType"),
                None => Target::Builtin("anySimpleType"),
            }
        })
    }

    fn include(&self, target: Target<'a>, model: &mut Model<'a>, depth: usize) -> Result<(), Unreadable> {
        match target {
            Target::Builtin(name) => model.value = Some(Variety::Builtin(name)),
            Target::Unknown(name) => model.unknown.push(name),
            Target::Declared(node) => self.read_children(node, model, depth + 1)?,
        }
        Ok(())
    }

    fn read_children(&self, parent: Node<'a>, model: &mut Model<'a>, depth: usize) -> Result<(), Unreadable> {
        if depth > MAX_DEPTH {
            return Err(Unreadable::Limit(format!("types and groups nest past the limit of {MAX_DEPTH} levels")));
        }
        for node in children(parent) {
            self.spend(1 + node.attributes().map(|attribute| attribute.value().len()).sum::<usize>() / 64)?;
            match node.tag_name().name() {
                "simpleContent" | "complexContent" => self.read_children(node, model, depth)?,
                "extension" | "restriction" => self.read_derivation(node, model, depth)?,
                "sequence" | "choice" | "all" | "group" => self.read_group(node, model, depth)?,
                "attributeGroup" => self.include(self.declaration(node), model, depth)?,
                _ => self.read_leaf(node, model),
            }
        }
        model.mixed |= is_set(parent, "mixed");
        Ok(())
    }

    fn read_derivation(&self, node: Node<'a>, model: &mut Model<'a>, depth: usize) -> Result<(), Unreadable> {
        match self.schemas.type_in(node, "base") {
            None | Some(Target::Builtin("anyType")) => {}
            Some(base) => self.include(base, model, depth)?,
        }
        if node.tag_name().name() == "restriction" {
            // A restriction states its content again, and inherits only attributes.
            model.particles.clear();
            (model.any_attribute, model.mixed) = (None, false);
            let inline = children(node).filter(|child| child.tag_name().name() == "simpleType");
            model.opaque.extend(inline.filter(|_| node.has_plain("base")));
            model.facets.push(children(node).filter(|child| listed(FACETS, child.tag_name().name())).collect());
        }
        self.read_children(node, model, depth + 1)
    }

    fn read_group(&self, node: Node<'a>, model: &mut Model<'a>, depth: usize) -> Result<(), Unreadable> {
        let outer = std::mem::take(&mut model.particles);
        self.include(self.declaration(node), model, depth)?;
        let members = std::mem::replace(&mut model.particles, outer);
        let compositor = match node.tag_name().name() {
            "choice" => Compositor::Choice,
            "all" => Compositor::All,
            _ => Compositor::Sequence,
        };
        model.particles.push(Particle::group(compositor, members, Occurs::of(node)));
        Ok(())
    }

    fn read_leaf(&self, node: Node<'a>, model: &mut Model<'a>) {
        let particle = |term| Particle { occurs: Occurs::of(node), term };
        match node.tag_name().name() {
            "element" => model.particles.push(particle(Term::Element(self.instance_name(node), node))),
            "any" => model.particles.push(particle(Term::Wildcard(node))),
            "attribute" => model.attributes.push(node),
            "anyAttribute" => model.any_attribute = Some(node),
            "list" => model.value = self.schemas.type_in(node, "itemType").map(Variety::List),
            "union" => {
                let named = self.schemas.mentions(node).map(|(.., target)| target);
                let inline = children(node).filter(|child| Space::of(*child).is_some()).map(Target::Declared);
                model.value = Some(Variety::Union(named.chain(inline).collect()));
            }
            "assert" | "assertion" | "openContent" | "explicitTimezone" => model.opaque.push(node),
            _ => {}
        }
    }
}
