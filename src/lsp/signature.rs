//! Shows what a call takes while its arguments are typed.

use crowdc_compiler::Language;
use crowdc_compiler::builtins::Builtin;
use crowdc_grammar::sobj::commands;
use crowdc_grammar::token::Token;
use lsp_types::{Documentation, ParameterInformation, ParameterLabel, SignatureHelp, SignatureInformation};

use super::analysis::Cursor;
use super::calls::{self, Call, Callee};
use super::hover::{about, documentation, markdown};
use super::index::Declaration;

pub fn help(cursor: Cursor) -> Option<SignatureHelp> {
    let tokens = calls::tokens_before(cursor);
    let signature = match calls::enclosing(cursor, &tokens) {
        Some(Call { callee: Callee::Declared(callee), argument, .. }) => {
            of_declared(cursor, callee, argument)
        }
        Some(call @ Call { callee: Callee::BuiltIn(builtin), .. }) => of_built_in(builtin, &call),
        None => of_command(cursor, &tokens)?,
    };
    let active_parameter = signature.active_parameter;
    Some(SignatureHelp { signatures: vec![signature], active_signature: Some(0), active_parameter })
}

/// `head(a, b)`, from each parameter's text and what is known of it.
fn signature<'a>(
    head: &str,
    parameters: impl Iterator<Item = (&'a str, Option<String>)>,
    about: Option<String>,
    active: usize,
) -> SignatureInformation {
    let (mut label, mut listed) = (format!("{head}("), Vec::new());
    for (text, about) in parameters {
        label.push_str(if listed.is_empty() { "" } else { ", " });
        let start = label.encode_utf16().count() as u32;
        label.push_str(text);
        listed.push(ParameterInformation {
            label: ParameterLabel::LabelOffsets([start, start + text.encode_utf16().count() as u32]),
            documentation: about.map(Documentation::String),
        });
    }
    SignatureInformation {
        label: label + ")",
        documentation: about.map(|text| Documentation::MarkupContent(markdown(text))),
        parameters: Some(listed),
        active_parameter: Some(active as u32),
    }
}

fn of_declared(cursor: Cursor, callee: &Declaration, argument: usize) -> SignatureInformation {
    let parameters = cursor.index().parameters(callee);
    let parameters = parameters.iter().map(|it| (it.signature.as_str(), documentation(cursor.analysis, it)));
    let head = callee.ty.as_ref().map_or(callee.name.clone(), |result| format!("{result} {}", callee.name));
    signature(&head, parameters, documentation(cursor.analysis, callee), argument)
}

fn of_built_in(builtin: &Builtin, call: &Call) -> SignatureInformation {
    let whole = builtin.signature();
    let (head, list) = whole[..whole.len() - 1].split_once('(').unwrap_or_default();
    let parameters: Vec<_> = list.split(", ").filter(|it| !it.is_empty()).collect();
    let active =
        call.argument + usize::from(calls::takes_type(builtin) && !call.has_type && parameters.len() > 1);
    let active = if list.ends_with('…') { active.min(parameters.len() - 1) } else { active };
    signature(head, parameters.into_iter().map(|it| (it, None)), Some(about(builtin)), active)
}

/// The form of the `.sobj` line that is being typed.
fn of_command(cursor: Cursor, tokens: &[Token]) -> Option<SignatureInformation> {
    cursor.language().filter(|&language| language == Language::Sobj)?;
    let (start, _) = cursor.analysis.lines(cursor.file).around(cursor.offset);
    let first = tokens.get(tokens.partition_point(|token| token.start < start))?;
    let entry = commands::find(cursor.spelling(*first)).filter(|_| first.end < cursor.offset)?;
    let documentation = Some(Documentation::MarkupContent(markdown(entry.help.into())));
    Some(SignatureInformation {
        label: entry.form(),
        documentation,
        parameters: None,
        active_parameter: None,
    })
}
