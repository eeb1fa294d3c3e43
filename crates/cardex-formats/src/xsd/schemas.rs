//! A schema together with those that it imports and includes, and their global components by name.

use std::collections::{HashMap, HashSet};

use super::{INCLUSIONS, NAMESPACE, builtin, chains};
use crate::Unreadable;
use crate::xml::{Name, Node, PlainAttributes, Trees, children, children_named, qualify};

/// Names are unique within each of these.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Space {
    Element,
    Attribute,
    Type,
    Group,
    AttributeGroup,
}

/// What a name stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target<'a> {
    Declared(Node<'a>),
    Builtin(&'a str),
    /// It is missing, or in a schema that was not supplied.
    Unknown(Name<'a>),
}

pub(super) struct Schemas<'a> {
    /// The `schema` elements, the document's own first.
    pub roots: Vec<Node<'a>>,
    /// In the order of their documents. Of two with one name, only the first is here.
    pub globals: Vec<(Space, Name<'a>, Node<'a>)>,
    /// The imports and includes whose supplied document is no schema for their namespace.
    pub unusable: Vec<Node<'a>>,
    /// The locations whose document was not supplied.
    pub missing: Vec<&'a str>,
    by_name: HashMap<(Space, Name<'a>), Node<'a>>,
    /// By the root node of a document: its `schema` element, and the namespace that its components are in.
    homes: HashMap<Node<'a>, (Node<'a>, &'a str)>,
    /// Namespaces that have a schema which was not supplied.
    incomplete: HashSet<&'a str>,
}

impl Space {
    pub fn of(node: Node) -> Option<Self> {
        Some(match node.tag_name().name() {
            "element" => Self::Element,
            "attribute" => Self::Attribute,
            "complexType" | "simpleType" => Self::Type,
            "group" => Self::Group,
            "attributeGroup" => Self::AttributeGroup,
            _ => return None,
        })
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Element => "element",
            Self::Attribute => "attribute",
            Self::Type => "type",
            Self::Group => "group",
            Self::AttributeGroup => "attribute group",
        }
    }
}

impl<'a> Schemas<'a> {
    pub fn gather(trees: &'a Trees) -> Result<Self, Unreadable> {
        let mut schemas = Self {
            roots: Vec::new(),
            globals: Vec::new(),
            unusable: Vec::new(),
            missing: Vec::new(),
            by_name: HashMap::new(),
            homes: HashMap::new(),
            incomplete: HashSet::from([roxmltree::NS_XML_URI]),
        };
        schemas.add(trees.root(), "");
        let mut next = 0;
        while let Some(&root) = schemas.roots.get(next) {
            next += 1;
            for inclusion in children_named(root, INCLUSIONS) {
                schemas.follow(inclusion, trees)?;
            }
        }
        chains::check(&schemas)?;
        Ok(schemas)
    }

    fn follow(&mut self, inclusion: Node<'a>, trees: &'a Trees) -> Result<(), Unreadable> {
        let is_import = inclusion.tag_name().name() == "import";
        let namespace =
            if is_import { inclusion.plain("namespace").unwrap_or_default() } else { self.namespace_of(inclusion) };
        let fits = |root: Node| {
            root.plain("targetNamespace").map_or(!is_import || namespace.is_empty(), |own| own == namespace)
        };
        match inclusion.plain("schemaLocation").and_then(|location| trees.referenced(location)) {
            Some(Ok(root)) if root.has_tag_name((NAMESPACE, "schema")) && fits(root) => {
                self.add(root, namespace);
                return Ok(());
            }
            Some(Err(limit @ Unreadable::Limit(_))) => return Err(limit.clone()),
            Some(_) => self.unusable.push(inclusion),
            None => self.missing.extend(inclusion.plain("schemaLocation")),
        }
        self.incomplete.insert(namespace);
        Ok(())
    }

    /// A schema without a target namespace takes that of the schema which includes it.
    fn add(&mut self, root: Node<'a>, inherited: &'a str) {
        let namespace = root.plain("targetNamespace").unwrap_or(inherited);
        if self.homes.contains_key(&root.document().root()) {
            return;
        }
        self.homes.insert(root.document().root(), (root, namespace));
        self.roots.push(root);
        for node in children(root) {
            let (Some(space), Some(local)) = (Space::of(node), node.plain("name")) else { continue };
            let name = Name { namespace, local: local.trim() };
            if *self.by_name.entry((space, name)).or_insert(node) == node {
                self.globals.push((space, name, node));
            }
        }
    }

    /// The `schema` element that a node is in.
    pub fn schema_of(&self, node: Node<'a>) -> Node<'a> {
        self.homes[&node.document().root()].0
    }

    pub fn namespace_of(&self, node: Node<'a>) -> &'a str {
        self.homes[&node.document().root()].1
    }

    pub fn is_incomplete(&self, namespace: &str) -> bool {
        self.incomplete.contains(namespace)
    }

    pub fn global(&self, space: Space, name: Name<'a>) -> Option<Node<'a>> {
        self.by_name.get(&(space, name)).copied()
    }

    /// Expands a name that is written in one of a node's attributes.
    pub fn name(&self, node: Node<'a>, spelled: &'a str) -> Name<'a> {
        let name = qualify(node, spelled).unwrap_or(Name { namespace: "", local: spelled });
        let is_adopted = name.namespace.is_empty() && !self.schema_of(node).has_plain("targetNamespace");
        if is_adopted { Name { namespace: self.namespace_of(node), ..name } } else { name }
    }

    pub fn resolve(&self, space: Space, node: Node<'a>, spelled: &'a str) -> Target<'a> {
        let name = self.name(node, spelled);
        if space == Space::Type && name.namespace == NAMESPACE && builtin::exists(name.local) {
            return Target::Builtin(name.local);
        }
        self.global(space, name).map_or(Target::Unknown(name), Target::Declared)
    }

    /// The type that a node names in an attribute, or else holds as a child.
    pub fn type_in(&self, node: Node<'a>, attribute: &str) -> Option<Target<'a>> {
        let named = node.plain(attribute).map(|spelled| self.resolve(Space::Type, node, spelled));
        named.or_else(|| children_named(node, &["simpleType", "complexType"]).next().map(Target::Declared))
    }

    /// Every global component that a node's attributes name: the attribute, the name and what it stands for.
    pub fn mentions(&self, node: Node<'a>) -> impl Iterator<Item = (&'a str, &'a str, Space, Target<'a>)> {
        let attributes = node.attributes().filter(|attribute| attribute.namespace().is_none());
        let naming = attributes.filter_map(move |attribute| {
            let space = match attribute.name() {
                "type" | "base" | "itemType" | "memberTypes" => Space::Type,
                "substitutionGroup" => Space::Element,
                "ref" => Space::of(node)?,
                _ => return None,
            };
            Some((attribute, space))
        });
        naming.flat_map(move |(attribute, space)| {
            let names = attribute.value().split_whitespace();
            names.map(move |spelled| (attribute.name(), spelled, space, self.resolve(space, node, spelled)))
        })
    }
}
