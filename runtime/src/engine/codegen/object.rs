//! Compiles to an object file, whose one symbol is a `Precompiled`.

use std::collections::BTreeMap;
use std::mem::offset_of;
use std::str::FromStr;

use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::Configurable;
use cranelift_module::{DataDescription, DataId, FuncId, Linkage, Module};
use cranelift_object::{ObjectBuilder, ObjectModule};
use crowdc_compiler::Program;
use target_lexicon::{Aarch64Architecture, Architecture, BinaryFormat, PointerWidth, Triple};

use super::{Fallible, define_all, flags};
use crate::engine::native::digest::{Digests, interface};
use crate::engine::native::exports;
use crate::engine::native::precompiled::{Function, MAGIC, Precompiled, RELEASE};
use crate::engine::threads::with_deep_stack;

/// The bytes of an object file with the program's code. `origin` says what the program was made from, for the
/// message with which other programs are refused. Fails with the reason.
pub fn object_file(
    program: &Program,
    target: Option<&str>,
    symbol: &str,
    origin: &str,
) -> Result<Vec<u8>, String> {
    let is_word = symbol.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    if !is_word || !symbol.starts_with(|it: char| !it.is_ascii_digit()) {
        return Err(format!("`{symbol}` cannot be a symbol; give a C identifier, such as `crowdc_code`"));
    }
    let isa = isa_for(target)?;
    let mut program = program.clone();
    // A host may spawn these, although no script does.
    for machine in &mut program.machines {
        machine.is_root |= machine.spawned_with.is_some();
    }
    with_deep_stack(|| emit(&program, isa, symbol, origin).map_err(|why| format!("cannot compile: {why}")))
}

fn isa_for(target: Option<&str>) -> Result<OwnedTargetIsa, String> {
    let name = target.map_or_else(|| Triple::host().to_string(), String::from);
    let unsupported = || {
        format!(
            "cannot build for `{name}`; give the triple of a 64-bit x86_64 or aarch64 system, such as \
             `aarch64-unknown-linux-gnu`"
        )
    };
    let triple = Triple::from_str(&name).map_err(|_| unsupported())?;
    let is_x86 = triple.architecture == Architecture::X86_64;
    let is_known = (is_x86 || triple.architecture == Architecture::Aarch64(Aarch64Architecture::Aarch64))
        && triple.pointer_width() == Ok(PointerWidth::U64)
        && triple.default_calling_convention().is_ok()
        && matches!(triple.binary_format, BinaryFormat::Elf | BinaryFormat::Macho | BinaryFormat::Coff);
    if !is_known {
        return Err(unsupported());
    }
    let mut builder = isa::lookup(triple).map_err(|_| unsupported())?;
    if is_x86 {
        // Without its rounding instruction, `floor` would call the system's library.
        builder.enable("sse42").map_err(|why| why.to_string())?;
    }
    builder.finish(flags(true).map_err(|why| why.to_string())?).map_err(|why| why.to_string())
}

fn emit(program: &Program, isa: OwnedTargetIsa, symbol: &str, origin: &str) -> Fallible<Vec<u8>> {
    let builder = ObjectBuilder::new(isa, symbol, cranelift_module::default_libcall_names())?;
    let mut module = ObjectModule::new(builder);
    let mut digests = Digests::new(program);
    let by_digest: BTreeMap<_, _> = exports(program).map(|export| (digests.of(export), export)).collect();
    let functions = define_all(&mut module, program, &Vec::from_iter(by_digest.values().copied()))?;

    let mut table = Data::zeroed(functions.len() * size_of::<Function>());
    for (index, (digest, &function)) in by_digest.keys().zip(&functions).enumerate() {
        let start = index * size_of::<Function>();
        table.put(start + offset_of!(Function, digest), &digest.to_le_bytes());
        table.point_to_function(start + offset_of!(Function, code), function, &module);
    }

    let mut header = Data::zeroed(size_of::<Precompiled>());
    header.put(offset_of!(Precompiled, magic), &MAGIC);
    header.put(offset_of!(Precompiled, interface), &interface().to_le_bytes());
    header.put(offset_of!(Precompiled, scripts), &program.fingerprint.to_le_bytes());
    header.put(offset_of!(Precompiled, dt), &program.scene.dt.to_le_bytes());
    header.put(offset_of!(Precompiled, function_count), &(functions.len() as u64).to_le_bytes());
    let pointed_to = [
        (offset_of!(Precompiled, release), Data::c_string(RELEASE)),
        (offset_of!(Precompiled, origin), Data::c_string(origin)),
        (offset_of!(Precompiled, functions), table),
    ];
    for (offset, data) in pointed_to {
        let id = module.declare_anonymous_data(false, false)?;
        data.define(id, &mut module)?;
        header.point_to_data(offset, id, &module);
    }
    let id = module.declare_data(symbol, Linkage::Export, false, false)?;
    header.define(id, &mut module)?;
    Ok(module.finish().emit()?)
}

/// Read-only bytes, among which the linker puts addresses.
struct Data {
    bytes: Vec<u8>,
    description: DataDescription,
}

impl Data {
    fn zeroed(size: usize) -> Data {
        Data { bytes: vec![0; size], description: DataDescription::new() }
    }

    fn c_string(text: &str) -> Data {
        let mut data = Data::zeroed(text.len() + 1);
        data.put(0, text.as_bytes());
        data
    }

    fn put(&mut self, offset: usize, bytes: &[u8]) {
        self.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    fn point_to_function(&mut self, offset: usize, id: FuncId, module: &ObjectModule) {
        let function = module.declare_func_in_data(id, &mut self.description);
        self.description.write_function_addr(offset as u32, function);
    }

    fn point_to_data(&mut self, offset: usize, id: DataId, module: &ObjectModule) {
        let data = module.declare_data_in_data(id, &mut self.description);
        self.description.write_data_addr(offset as u32, data, 0);
    }

    fn define(mut self, id: DataId, module: &mut ObjectModule) -> Fallible<()> {
        self.description.define(self.bytes.into());
        self.description.set_align(8);
        Ok(module.define_data(id, &self.description)?)
    }
}
