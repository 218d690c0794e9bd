//! The constants and globals that the scripts declare.

use crowdc_grammar::Name;
use crowdc_grammar::expression::ExprId;
use crowdc_grammar::hpts::tree;
use rustc_hash::FxHashMap;

use super::demand::Lazy;
use super::scene_data::SceneData;
use super::value::Meaning;
use crate::input::scripts::Script;

#[derive(Default)]
pub struct TopValues<'a> {
    pub declared: Vec<TopValue<'a>>,
    /// The words of the constant arrays, by their offsets among the globals. Those that are absent are zero.
    pub constant_words: FxHashMap<u32, u64>,
    pub scene: SceneData,
}

pub struct TopValue<'a> {
    pub script: &'a Script,
    pub declaration: TopDeclaration<'a>,
    pub meaning: Lazy<Meaning>,
}

#[derive(Copy, Clone)]
pub enum TopDeclaration<'a> {
    Const(&'a tree::Variable),
    Global(&'a tree::Variable),
    /// A `.vic` file's `CONST`, whose type is that of its value.
    Scene(&'a Name, ExprId),
}

impl<'a> TopDeclaration<'a> {
    pub fn name(self) -> &'a Name {
        match self {
            TopDeclaration::Const(variable) | TopDeclaration::Global(variable) => &variable.name,
            TopDeclaration::Scene(name, _) => name,
        }
    }

    /// Whether `--set word=…` means this one.
    pub fn is_set_by(self, script: &Script, word: &str) -> bool {
        match self {
            TopDeclaration::Const(variable) => {
                variable.dimensions.is_empty() && script.key_of(&variable.name.text) == word
            }
            TopDeclaration::Global(_) => false,
            TopDeclaration::Scene(name, _) => name.text.to_lowercase() == word.to_lowercase(),
        }
    }
}
