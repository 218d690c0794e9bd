//! Which `.hpts` names each script sees. All files share one namespace, except those that are only imported `AS` a name.

use std::collections::{BTreeMap, BTreeSet};

use crowdc_grammar::hpts::tree::Item;
use crowdc_grammar::{Diagnostic, FileId, Name, Span};

use super::scripts::{Script, Scripts, Tree};

pub const SHARED: usize = 0;
pub const LIBRARY: usize = 1;

/// A script's place among the namespaces.
#[derive(Default)]
pub struct Namespace {
    /// Where its own names go. A file with an alias has a namespace to itself.
    pub own: usize,
    /// What sets its names apart from others in a running world, as in `x.`. It is empty for most files.
    pub prefix: String,
    /// Where it looks for a plain name before it tries the library, nearest first.
    sees: Vec<usize>,
    aliases: Vec<(String, Vec<usize>)>,
}

impl Namespace {
    /// The namespaces in which to look for a word, and the word without its alias.
    pub fn for_word<'w>(&self, word: &'w str) -> (&[usize], &'w str) {
        match word.split_once('.') {
            Some((alias, name)) => {
                (self.aliases.iter().find(|(known, _)| known == alias).map_or(&[], |(_, all)| all), name)
            }
            None => (&self.sees, word),
        }
    }

    /// Each namespace that it sees, with what comes before the names there.
    pub fn visible(&self) -> impl Iterator<Item = (String, usize)> {
        let plain = self.sees.iter().chain(&[LIBRARY]).map(|&space| (String::new(), space));
        plain.chain(
            self.aliases
                .iter()
                .flat_map(|(alias, all)| all.iter().map(move |&space| (format!("{alias}."), space))),
        )
    }
}

pub fn aliases_of(script: &Script) -> impl Iterator<Item = (Span, &Name)> {
    let items = if let Tree::Hpts(module) = &script.tree { &module.items[..] } else { &[] };
    items.iter().filter_map(|item| {
        if let Item::Import(path, Some(alias)) = item { Some((path.span, alias)) } else { None }
    })
}

/// `links` has the file that each import names, by the span of its path.
pub fn assign(scripts: &mut Scripts, links: &BTreeMap<Span, FileId>, diagnostics: &mut Vec<Diagnostic>) {
    let linked = |path: Span| scripts.by_file.get(links.get(&path)?).copied();
    let mut aliases = Vec::new();
    for (importer, script) in scripts.list.iter().enumerate() {
        let mut seen = BTreeMap::new();
        for (path, alias) in aliases_of(script) {
            let Some(target) = linked(path) else { continue };
            if let Some(first) = seen.insert(&alias.text, alias.span) {
                let error = Diagnostic::error(
                    "duplicate-name",
                    alias.span,
                    format!("there is already an import `{}`", alias.text),
                );
                diagnostics.push(error.related(first, "the first one is here").help("rename one of them"));
            } else if !matches!(scripts.list[target].tree, Tree::Hpts(_)) {
                let error = Diagnostic::error(
                    "misplaced",
                    alias.span,
                    "only a `.hpts` file can be imported AS a name",
                );
                diagnostics
                    .push(error.help("the names of scenes and objects are seen everywhere; take the AS out"));
            }
            aliases.push((importer, alias.text.clone(), target));
        }
    }
    let plain_imports = |script: &Script| {
        let named: Vec<_> = aliases_of(script).map(|(path, _)| path).collect();
        script
            .tree
            .imports()
            .iter()
            .filter(|it| !named.contains(&it.span))
            .filter_map(|it| linked(it.span))
            .collect()
    };
    let imports: Vec<Vec<usize>> = scripts.list.iter().map(plain_imports).collect();

    let named = reached(&imports, aliases.iter().map(|&(.., target)| target));
    let is_open =
        |index: &usize| !named.contains(index) || !matches!(scripts.list[*index].tree, Tree::Hpts(_));
    let mut open: Vec<_> = (0..scripts.list.len()).filter(is_open).collect();
    if open.is_empty() {
        // The files import each other in a ring, so the one that was opened first counts as the program.
        open.extend(scripts.by_file.get(&FileId(0)));
    }
    let shared: BTreeSet<_> = reached(&imports, open).into_iter().collect();
    let spaces: Vec<_> = scripts
        .list
        .iter()
        .enumerate()
        .map(|(index, script)| match script.in_library {
            true => LIBRARY,
            false if shared.contains(&index) => SHARED,
            false => LIBRARY + 1 + index,
        })
        .collect();
    let spaces_from = |first: usize| match spaces[first] {
        only @ (SHARED | LIBRARY) => vec![only],
        _ => {
            reached(&imports, [first]).into_iter().map(|it| spaces[it]).filter(|&it| it != LIBRARY).collect()
        }
    };
    for (index, script) in scripts.list.iter_mut().enumerate() {
        script.names.own = spaces[index];
        script.names.sees = spaces_from(index);
        script.names.sees.extend((spaces[index] > LIBRARY).then_some(SHARED));
    }
    for (importer, alias, target) in aliases {
        for index in reached(&imports, [target]) {
            let names = &mut scripts.list[index].names;
            if names.own > LIBRARY && names.prefix.is_empty() {
                names.prefix = format!("{alias}.");
            }
        }
        scripts.list[importer].names.aliases.push((alias, spaces_from(target)));
    }
    // Typed code has all aliases after its own, and first those of the files that the program shares.
    let mut givers: Vec<_> = scripts.list.iter().map(|script| &script.names).collect();
    givers.sort_by_key(|names| names.own);
    let all: Vec<_> = givers.iter().flat_map(|names| names.aliases.clone()).collect();
    for script in scripts.list.iter_mut().filter(|script| script.typed.is_some()) {
        script.names.aliases.extend_from_slice(&all);
    }
}

/// Those scripts, and then all that they import with no alias, nearest first.
fn reached(imports: &[Vec<usize>], first: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut seen = BTreeSet::new();
    let mut all: Vec<_> = first.into_iter().filter(|&it| seen.insert(it)).collect();
    let mut next = 0;
    while let Some(&script) = all.get(next) {
        all.extend(imports[script].iter().filter(|&&it| seen.insert(it)));
        next += 1;
    }
    all
}
