//! Changes one part of a machine, in its text.

use std::ops::Range;

use crowdc_compiler::typed::transition_names;
use crowdc_compiler::{Diagnostic, FileId, Language, Severity, Source, Span};
use crowdc_grammar::hpts::{self, tree};
use crowdc_grammar::token::{Kind, Token};

use super::Snippet;
use crate::Error;

/// One machine's text, with the transitions after its braces.
struct Parsed<'a> {
    text: &'a str,
    tree: tree::Machine,
    /// The tokens, without the comments.
    tokens: Vec<Token>,
}

fn range(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

impl<'a> Parsed<'a> {
    fn new(text: &'a str) -> Result<Parsed<'a>, Error> {
        let mut diagnostics: Vec<Diagnostic> = Vec::new();
        // Only the extents count here, so any word before a dot may as well be an alias.
        let items = hpts::parse_with_aliases(FileId(0), text, &|_| true, &mut diagnostics).items;
        let is_sound = diagnostics.iter().all(|found| found.severity != Severity::Error);
        match (is_sound, <[_; 1]>::try_from(items)) {
            (true, Ok([tree::Item::Machine(tree)])) => Ok(Parsed {
                text,
                tree: *tree,
                tokens: hpts::tokens(text).into_iter().filter(|it| it.kind != Kind::Comment).collect(),
            }),
            (true, _) => Err(Error::refused("this is more than parts of one machine")),
            (false, _) => {
                Err(Error::in_scripts(&[Source::new("typed".into(), text.into())].into(), &diagnostics))
            }
        }
    }

    /// The text between the braces after `word`. With no word, the text between the machine's own braces.
    fn block(&self, word: Option<&str>) -> Option<Range<usize>> {
        let mut depth = 0;
        let mut start = None;
        for (before, token) in self.tokens.iter().zip(&self.tokens[1..]) {
            match token.kind {
                Kind::OpenBrace => {
                    let is_meant = depth == i32::from(word.is_some())
                        && word.is_none_or(|word| before.spelling(self.text) == word);
                    start = start.or(is_meant.then_some((token.end as usize, depth)));
                    depth += 1;
                }
                Kind::CloseBrace => {
                    depth -= 1;
                    if let Some((start, _)) = start.filter(|&(_, outer)| outer == depth) {
                        return Some(start..token.start as usize);
                    }
                }
                _ => {}
            }
        }
        None
    }

    /// Where the last token before that offset ends.
    fn end_before(&self, offset: usize) -> usize {
        self.tokens[self.tokens.partition_point(|token| (token.start as usize) < offset) - 1].end as usize
    }

    fn states(&self) -> Vec<(String, Range<usize>)> {
        let starts = self.tree.states.iter().map(|state| state.name.span.start as usize);
        let ends = starts.clone().skip(1).chain(self.block(Some("STATES")).map(|block| block.end));
        let extents = starts.zip(ends).map(|(start, next)| start..self.end_before(next));
        self.tree.states.iter().map(|state| state.name.text.clone()).zip(extents).collect()
    }

    /// Each variable, with the range of the whole declaration that it is in.
    fn variables(&self) -> Vec<(String, Range<usize>)> {
        let Some(block) = self.block(Some("VARIABLES")) else { return Vec::new() };
        let inside = || self.tokens.iter().filter(|token| block.contains(&(token.start as usize)));
        let extent = |name: Span| {
            let after = inside()
                .rfind(|token| token.kind == Kind::Semicolon && token.end <= name.start)
                .map_or(0, |token| token.end);
            let start = inside().find(|token| token.start >= after).map_or(name.start, |token| token.start);
            let end = inside()
                .find(|token| token.kind == Kind::Semicolon && token.start >= name.end)
                .map_or(name.end, |token| token.end);
            start as usize..end as usize
        };
        self.tree
            .variables
            .iter()
            .map(|variable| (variable.name.text.clone(), extent(variable.name.span)))
            .collect()
    }

    /// Fails if a variable that is meant shares its declaration with one that is not.
    fn check_declared_alone(&self, is_meant: impl Fn(&str) -> bool) -> Result<(), Error> {
        let all = self.variables();
        let mut pairs = all
            .iter()
            .flat_map(|own| all.iter().filter(|other| other.1 == own.1).map(|other| (&own.0, &other.0)));
        pairs.find(|(own, other)| is_meant(own) && !is_meant(other)).map_or(Ok(()), |(own, other)| {
            Err(Error::refused(format!(
                "`{own}` is declared together with `{other}`, so give them both in one `VARIABLES`"
            )))
        })
    }

    fn transitions(&self) -> Vec<(String, Range<usize>)> {
        transition_names(&self.tree.transitions)
            .into_iter()
            .zip(self.tree.transitions.iter().map(|it| range(it.span)))
            .collect()
    }

    /// The change that adds items to a section. It adds the section too, if that is missing.
    fn addition(&self, word: &str, items: &[&str]) -> (Range<usize>, String) {
        let block = self.block(Some(word));
        let lines = items.join("\n    ");
        let end =
            self.end_before(block.clone().or(self.block(None)).map_or(self.text.len(), |block| block.end));
        (
            end..end,
            if block.is_some() {
                format!("\n    {lines}")
            } else {
                format!("\n  {word}\n  {{\n    {lines}\n  }}")
            },
        )
    }

    fn spliced(&self, mut changes: Vec<(Range<usize>, String)>) -> String {
        changes.sort_by_key(|(range, _)| (range.start, range.end));
        changes.dedup();
        let mut text = String::new();
        let mut done = 0;
        for (range, new) in changes {
            text.push_str(&self.text[done..range.start.max(done)]);
            text.push_str(&new);
            done = range.end.max(done);
        }
        let lines: Vec<_> = (text + &self.text[done..])
            .lines()
            .filter(|line| line.is_empty() || !line.trim().is_empty())
            .map(String::from)
            .collect();
        lines.join("\n").trim_end().into()
    }
}

/// The machine with those `TRANSITION`s, `STATES` and `VARIABLES` in the places of the ones with their names.
/// New ones come last.
pub fn replace(machine: &str, parts: &str) -> Result<String, Error> {
    let typed = Snippet::new(Language::Hpts, "SMACHINE part; {", parts, "}");
    let wrapped = &*typed.whole;
    let old = Parsed::new(machine)?;
    let new = Parsed::new(wrapped).map_err(|error| typed.localise(error))?;
    let mut changes = Vec::new();
    let mut covered = vec![new.block(Some("STATES")), new.block(Some("VARIABLES"))];
    covered.extend(new.transitions().into_iter().map(|(_, range)| Some(range)));
    let inner = new.block(None).unwrap_or_default();
    let is_stray = |token: &&Token| {
        let at = token.start as usize;
        inner.contains(&at)
            && !covered.iter().flatten().any(|range| range.contains(&at))
            && !["STATES", "VARIABLES", "{", "}", ";"].contains(&token.spelling(wrapped))
    };
    if let Some(stray) = new.tokens.iter().find(is_stray) {
        let why = format!(
            "`:edit` takes TRANSITION, STATES and VARIABLES; for `{}`, type the whole machine",
            stray.spelling(wrapped)
        );
        return Err(Error::refused(why));
    }
    let kinds = [
        (Some("VARIABLES"), old.variables(), new.variables()),
        (Some("STATES"), old.states(), new.states()),
        (None, old.transitions(), new.transitions()),
    ];
    let given = new.variables();
    old.check_declared_alone(|name| given.iter().any(|(own, _)| own == name))?;
    for (section, olds, news) in kinds {
        let mut added = Vec::new();
        // Variables that are declared together are one piece of text, which goes where the first of them was.
        for together in news.chunk_by(|a, b| a.1 == b.1) {
            let mut text = Some(&wrapped[together[0].1.clone()]);
            let mut places: Vec<_> = olds
                .iter()
                .filter(|(own, _)| together.iter().any(|(name, _)| name == own))
                .map(|(_, place)| place.clone())
                .collect();
            places.dedup();
            changes
                .extend(places.into_iter().map(|place| (place, text.take().unwrap_or_default().to_string())));
            added.extend(text);
        }
        changes.extend((!added.is_empty()).then(|| match section {
            Some(word) => old.addition(word, &added),
            None => (machine.len()..machine.len(), format!("\n{}", added.join("\n"))),
        }));
    }
    Ok(old.spliced(changes))
}

/// The machine without the transition, state or variable of that name, if it has one. The transitions into a
/// state, and those that leave only that, go with it.
pub fn remove(machine: &str, name: &str) -> Result<Option<String>, Error> {
    let old = Parsed::new(machine)?;
    let named = |parts: Vec<(String, Range<usize>)>| {
        parts.into_iter().find(|(own, _)| own == name).map(|(_, range)| range)
    };
    let without = |range| (range, String::new());
    let changes = if let Some(transition) = named(old.transitions()) {
        vec![without(transition)]
    } else if let Some(state) = named(old.states()) {
        let detach = |it: &tree::Transition| {
            let origins = if let tree::Origin::States(all) = &it.origin { &all[..] } else { &[] };
            let others: Vec<_> =
                origins.iter().map(|origin| origin.text.as_str()).filter(|own| *own != name).collect();
            match origins.first().zip(origins.last()).filter(|_| others.len() < origins.len()) {
                None if it.extremity.text != name => None,
                Some((first, last)) if it.extremity.text != name && !others.is_empty() => {
                    Some((range(first.span).start..range(last.span).end, others.join(", ")))
                }
                _ => Some(without(range(it.span))),
            }
        };
        old.tree.transitions.iter().filter_map(detach).chain([without(state)]).collect()
    } else {
        old.check_declared_alone(|own| own == name)?;
        named(old.variables()).map(without).into_iter().collect()
    };
    Ok((!changes.is_empty()).then(|| old.spliced(changes)))
}
