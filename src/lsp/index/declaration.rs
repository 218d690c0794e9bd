//! What an editor needs to know of a declaration, and the means to gather them from a file.

use crowdc_compiler::Span;
use crowdc_grammar::Name;

use super::Kind;
use crate::lsp::analysis::Analysis;

/// The most characters of a script that are quoted in a signature.
const LONGEST_QUOTE: usize = 160;

/// A position in the index's list.
pub type Id = usize;

#[derive(Clone)]
pub struct Declaration {
    pub name: String,
    /// Of its name.
    pub span: Span,
    pub kind: Kind,
    /// All its text.
    pub extent: Span,
    pub parent: Option<Id>,
    /// Where it can be named, if that is less than all of its parent.
    pub reach: Option<Span>,
    /// Its head, in its own language.
    pub signature: String,
    /// The name of its type, or of its result's.
    pub ty: Option<String>,
    pub is_array: bool,
    /// Whether a parent machine can read it.
    pub is_output: bool,
    /// Whether the text does not declare it: an event that is only sent, a child that goes by its machine's name.
    pub is_implied: bool,
    /// Whose members it has too: what it extends, is `FOR`, is `OF`, uses or runs.
    pub bases: Vec<(Kind, Name)>,
    /// What a template asks for this parameter.
    pub prompt: Option<String>,
    /// In the order of the text.
    pub members: Vec<Id>,
}

pub struct Gatherer<'a> {
    pub analysis: &'a Analysis,
    pub declarations: Vec<Declaration>,
}

impl Gatherer<'_> {
    /// Its extent is its name, until that is set.
    pub fn add(&mut self, kind: Kind, name: &Name, parent: Option<Id>, signature: String) -> Id {
        let id = self.declarations.len();
        parent.into_iter().for_each(|parent| self.declarations[parent].members.push(id));
        self.declarations.push(Declaration {
            name: name.text.clone(),
            span: name.span,
            kind,
            extent: name.span,
            parent,
            reach: None,
            signature,
            ty: kind.type_name().map(String::from),
            is_array: false,
            is_output: false,
            is_implied: false,
            bases: Vec::new(),
            prompt: None,
            members: Vec::new(),
        });
        id
    }

    /// Widens its extent to hold that text.
    pub fn cover(&mut self, id: Id, text: Span) {
        let extent = &mut self.declarations[id].extent;
        (extent.start, extent.end) = (extent.start.min(text.start), extent.end.max(text.end));
    }

    pub fn base<'n>(&mut self, id: Id, kind: Kind, names: impl IntoIterator<Item = &'n Name>) {
        self.declarations[id].bases.extend(names.into_iter().map(|name| (kind, name.clone())));
    }

    /// Some text on one line, cut short if it is long.
    pub fn quote(&self, span: Span) -> String {
        let mut quoted = String::new();
        for word in self.analysis.text(span).split_whitespace() {
            if quoted.len() + word.len() > LONGEST_QUOTE && !quoted.is_empty() {
                return quoted + " …";
            }
            quoted.push_str(if quoted.is_empty() { "" } else { " " });
            quoted.push_str(&word[..word.floor_char_boundary(LONGEST_QUOTE)]);
        }
        quoted
    }
}
