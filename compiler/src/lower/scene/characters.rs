//! `CHARACTER`: checks what a scene says of a model against what the model has.

use std::sync::Arc;

use crowdc_grammar::Name;
use crowdc_grammar::diagnostic::nearest;
use crowdc_grammar::vic::tree::{self, Item};
use crowdc_models::{Bone, Bones, Character, Model};
use rustc_hash::FxHashMap;

use crate::lower::code::Code;
use crate::lower::context::unit::Unit;
use crate::{Diagnostic, Span, limits, normalised};

/// A message lists no more names than this.
const MOST_LISTED: usize = 120;
/// A model with no `TALL` that is outside this range of metres is more likely in other units.
const LIKELY_HEIGHTS: std::ops::RangeInclusive<f32> = 0.3..=5.0;

pub fn lower_characters(unit: &mut Unit) {
    let mut declared: FxHashMap<String, Span> = FxHashMap::default();
    for (script, item) in unit.scripts.vic_items() {
        let Item::Character(tree) = item else { continue };
        if let Some(first) = declared.insert(tree.name.text.to_lowercase(), tree.name.span) {
            unit.reporter.report_duplicate("a character", &tree.name, first);
        }
        let groups =
            tree.plays.iter().filter_map(|name| unit.symbols.resolve_group(name, &mut unit.reporter));
        let groups = groups.collect();
        let Some(model) = unit.scripts.models.get(&tree.file.span) else { continue };
        let character = Casting { code: Code::new(unit, script), tree, model }.character(groups);
        unit.program.scene.characters.extend(character);
    }
}

struct Casting<'u, 'a> {
    code: Code<'u, 'a>,
    tree: &'a tree::Character,
    model: &'a Arc<Model>,
}

fn listing<'n>(names: impl IntoIterator<Item = &'n str>) -> String {
    let mut quoted: Vec<_> = names.into_iter().map(|name| format!("`{}`", name.escape_debug())).collect();
    quoted.dedup();
    match quoted.len() {
        0 => "none".into(),
        1..=MOST_LISTED => quoted.join(", "),
        count => format!("{}, and {} more", quoted[..MOST_LISTED].join(", "), count - MOST_LISTED),
    }
}

impl<'a> Casting<'_, 'a> {
    fn character(mut self, groups: Vec<u32>) -> Option<Character> {
        let tree = self.tree;
        let height = tree.tall.and_then(|id| self.code.number_in(id, "TALL", limits::STATURE));
        let hidden = self.hidden();
        if tree.tall.is_none() {
            self.check_height(&hidden);
        }
        let standing = match &tree.stands {
            Some(name) => self.clip(name),
            None => self.usual_clips(&["idle", "stand"], "STANDS").first().copied(),
        };
        let mut walks = Vec::new();
        for (name, speed) in &tree.walks {
            let speed = speed.and_then(|id| self.code.number_in(id, "a clip's speed", limits::CLIP_SPEED));
            walks.extend(self.clip(name).map(|clip| (clip, speed.map(|speed| speed as f32))));
        }
        if tree.walks.is_empty() {
            walks.extend(self.usual_clips(&["walk", "run"], "WALKS").into_iter().map(|clip| (clip, None)));
        }
        let clips = tree
            .clips
            .iter()
            .filter_map(|(action, clip)| Some((action.text.to_lowercase(), self.clip(clip)?)));
        let clips = clips.collect();
        let bones = self.bones();
        Some(Character {
            name: tree.name.text.clone(),
            model: self.model.clone(),
            height: height.map(|height| height as f32),
            standing: standing.filter(|_| !walks.is_empty())?,
            walks,
            clips,
            bones,
            hidden,
            groups,
        })
    }

    /// The index of a name among the model's. Gives `None` after reporting that it has no such `what`.
    fn find(&mut self, name: &Name, what: &str, known: &[&str]) -> Option<usize> {
        let exact = known.iter().position(|it| *it == name.text);
        let plain = |name: &str| normalised(name).to_lowercase();
        let found = exact.or_else(|| known.iter().position(|it| plain(it) == plain(&name.text)));
        if found.is_none() {
            let message = format!("`{}` has no {what} `{}`", self.tree.file.path, name.text);
            let near = nearest(&name.text, known.iter().copied());
            let hint = near.map(|near| format!("did you mean `{near}`? ")).unwrap_or_default();
            let help = format!("{hint}it has {}", listing(known.iter().copied()));
            self.code.fail(Diagnostic::error("bad-model", name.span, message).help(help));
        }
        found
    }

    fn clip_names(&self) -> Vec<&'a str> {
        self.model.clips.iter().map(|clip| clip.name.as_str()).collect()
    }

    fn clip(&mut self, name: &Name) -> Option<usize> {
        self.find(name, "clip", &self.clip_names())
    }

    /// For each of those words, the clip with the shortest name that has it. Finding none is an error.
    fn usual_clips(&mut self, words: &[&str], clause: &str) -> Vec<usize> {
        let names = self.clip_names();
        let shortest = |word: &&str| {
            let with_word = (0..names.len()).filter(|&clip| names[clip].to_lowercase().contains(word));
            with_word.min_by_key(|&clip| names[clip].len())
        };
        let found: Vec<_> = words.iter().filter_map(shortest).collect();
        if found.is_empty() && !self.tree.broken {
            let message = format!("no clip of `{}` has `{}` in its name", self.tree.file.path, words[0]);
            let help = format!("name one after `{clause}`; it has {}", listing(names));
            self.code.fail(Diagnostic::error("bad-model", self.tree.name.span, message).help(help));
        }
        found
    }

    fn hidden(&mut self) -> Vec<String> {
        let (tree, model) = (self.tree, self.model);
        let names: Vec<_> = model.meshes.iter().map(|mesh| mesh.name.as_str()).collect();
        let found = tree.hides.iter().filter_map(|name| self.find(name, "mesh", &names));
        let hidden: Vec<String> = found.map(|mesh| names[mesh].into()).collect();
        if model.meshes.iter().all(|mesh| hidden.contains(&mesh.name)) {
            let message = format!("nothing of `{}` is left to see", tree.name.text);
            let help = format!("its meshes with faces are {}", listing(names));
            self.code.fail(Diagnostic::error("bad-model", tree.name.span, message).help(help));
        }
        hidden
    }

    fn check_height(&mut self, hidden: &[String]) {
        let shown = self.model.meshes.iter().filter(|mesh| !hidden.contains(&mesh.name));
        let top = shown.flat_map(|mesh| &mesh.vertices).map(|vertex| vertex.position.y).reduce(f32::max);
        if let Some(top) = top.filter(|top| !LIKELY_HEIGHTS.contains(top)) {
            let message = format!("`{}` is {top:.2} m tall, so its units may be wrong", self.tree.file.path);
            let warning = Diagnostic::warning("bad-model", self.tree.file.span, message);
            self.code.unit.reporter.report(warning.help("give its height in metres, as in `TALL 1.75`"));
        }
    }

    fn bones(&mut self) -> Bones {
        let (tree, model) = (self.tree, self.model);
        let mut bones = Bones::guess(model);
        let is_used = model.joints_in_use();
        let joints: Vec<_> = (0..model.joints.len()).filter(|&joint| is_used[joint]).collect();
        let names: Vec<_> = joints.iter().map(|&joint| model.joints[joint].name.as_str()).collect();
        let mut is_complete = !tree.broken;
        for (role, name) in &tree.bones {
            let bone = Bone::all().find(|bone| bone.name().eq_ignore_ascii_case(&role.text));
            if bone.is_none() {
                let roles: Vec<_> = Bone::all().map(Bone::name).collect();
                let error = Diagnostic::error(
                    "bad-model",
                    role.span,
                    format!("`{}` is no role of a bone", role.text),
                );
                self.code
                    .fail(error.help(format!("the roles are {}", listing(roles.iter().map(String::as_str)))));
            }
            match bone.zip(self.find(name, "bone", &names)) {
                Some((bone, index)) => bones.set(bone, joints[index]),
                None => is_complete = false,
            }
        }
        let missing: Vec<_> =
            Bone::all().filter(|&bone| !bones.is_in_place(bone, model)).map(Bone::name).collect();
        if is_complete && !missing.is_empty() {
            let message = format!(
                "`{}` lacks {}, or has them out of order, so that part of it will only play its clips",
                tree.name.text,
                listing(missing.iter().map(String::as_str))
            );
            let help = format!("name each, as in `BONE {} = \"…\"`; it has {}", missing[0], listing(names));
            self.code
                .unit
                .reporter
                .report(Diagnostic::warning("bad-model", tree.name.span, message).help(help));
        }
        bones
    }
}
