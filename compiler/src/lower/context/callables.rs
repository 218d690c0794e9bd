//! The functions and actions that the scripts declare.

use crowdc_grammar::hpts::tree;

use super::demand::Lazy;
use super::symbols::Parameter;
use crate::Type;
use crate::frame::LayoutId;
use crate::input::scripts::Script;
use crate::ir::FunctionId;

#[derive(Default)]
pub struct Callables<'a> {
    pub functions: Vec<DeclaredFunction<'a>>,
    /// Each of `Program::externs`, with its parameters.
    pub externs: Vec<(&'a tree::ExternFunction, Vec<Parameter<'a>>)>,
    pub actions: Vec<DeclaredAction<'a>>,
}

#[derive(Clone)]
pub struct DeclaredFunction<'a> {
    pub script: &'a Script,
    pub tree: &'a tree::Function,
    pub parameters: Vec<Parameter<'a>>,
    pub result: Type,
    pub id: FunctionId,
}

pub struct DeclaredAction<'a> {
    pub script: &'a Script,
    pub tree: &'a tree::Action,
    pub parameters: Vec<Parameter<'a>>,
    pub lowered: Lazy<Option<Action>>,
}

#[derive(Copy, Clone)]
pub struct Action {
    pub layout: LayoutId,
    /// Takes the arguments, and gives whether `PRE` held.
    pub begin: FunctionId,
    /// Takes one step, and gives whether the action has ended.
    pub resume: FunctionId,
    pub cancel: FunctionId,
    /// How deep the actions below it nest.
    pub depth: u32,
}
