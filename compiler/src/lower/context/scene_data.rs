//! The scene's tables, and the constant arrays by which code reads them and the scene's numbered names.

use std::sync::Arc;

use crowdc_grammar::Diagnostic;
use crowdc_grammar::table::Table;
use rustc_hash::FxHashMap;

use super::symbols::SceneNames;
use super::value::Variable;
use crate::Type;

#[derive(Default)]
pub struct SceneData {
    pub table_names: SceneNames,
    /// One that could not be read is `None`.
    pub tables: Vec<Option<Arc<Table>>>,
    /// The structs that have been made from columns, by their names.
    pub rows: FxHashMap<String, Type>,
    /// For a field of such a struct, the mistake that a read of it brings to light.
    pub stray_cells: FxHashMap<(Type, String), Diagnostic>,
    /// The arrays that code has needed so far, by their keys among the globals.
    pub arrays: FxHashMap<String, Variable>,
}
