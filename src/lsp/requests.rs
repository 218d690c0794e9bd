//! What the server can be asked, and who answers.

use lsp_server::{ErrorCode, ResponseError};
use lsp_types::request::{self as asked, Request};
use serde::Serialize;
use serde_json::{Value, json};

use super::workspace::Workspace;
use super::{completion, fixes, formatting, highlighting, hover, navigation, outline, rename, signature};

pub fn capabilities() -> Value {
    json!({
        "textDocumentSync": {"openClose": true, "change": lsp_types::TextDocumentSyncKind::INCREMENTAL, "save": true},
        "definitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "renameProvider": {"prepareProvider": true},
        "hoverProvider": true,
        "completionProvider": {"triggerCharacters": [".", "\"", "/"]},
        "signatureHelpProvider": {"triggerCharacters": ["(", ","]},
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "semanticTokensProvider": {"legend": highlighting::legend(), "full": true},
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
        "documentFormattingProvider": true,
        "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
    })
}

pub fn refusal(code: ErrorCode, message: impl Into<String>) -> ResponseError {
    ResponseError { code: code as i32, message: message.into(), data: None }
}

/// A request about a document that is not open gets null.
pub fn answer(workspace: &mut Workspace, method: &str, params: Value) -> Result<Value, ResponseError> {
    type At = lsp_types::TextDocumentPositionParams;
    let documents = &workspace.documents;
    match method {
        asked::GotoDefinition::METHOD => {
            reply(params, |at: At| navigation::definition(workspace.cursor(&at)?, documents))
        }
        asked::References::METHOD => reply(params, |asked| navigation::references(workspace, &asked)),
        asked::DocumentHighlightRequest::METHOD => {
            reply(params, |at: At| navigation::highlights(workspace.cursor(&at)?))
        }
        asked::PrepareRenameRequest::METHOD => {
            attempt(params, |at: At| workspace.cursor(&at).map(rename::prepare).transpose())
        }
        asked::Rename::METHOD => attempt(params, |asked| rename::rename(workspace, &asked)),
        asked::HoverRequest::METHOD => reply(params, |at: At| hover::hover(workspace.cursor(&at)?)),
        asked::Completion::METHOD => {
            reply(params, |at: At| Some(completion::complete(workspace.cursor(&at)?, documents)))
        }
        asked::SignatureHelpRequest::METHOD => {
            reply(params, |at: At| signature::help(workspace.cursor(&at)?))
        }
        asked::DocumentSymbolRequest::METHOD => reply(params, |asked: lsp_types::DocumentSymbolParams| {
            Some(outline::of_document(workspace.start_of(&asked.text_document.uri)?))
        }),
        asked::WorkspaceSymbolRequest::METHOD => reply(params, |asked: lsp_types::WorkspaceSymbolParams| {
            Some(outline::search(workspace, &asked.query))
        }),
        asked::SemanticTokensFullRequest::METHOD => {
            reply(params, |asked: lsp_types::SemanticTokensParams| {
                Some(highlighting::tokens(workspace.start_of(&asked.text_document.uri)?))
            })
        }
        asked::CodeActionRequest::METHOD => reply(params, |asked| fixes::offered(workspace, &asked)),
        asked::Formatting::METHOD => reply(params, |asked: lsp_types::DocumentFormattingParams| {
            formatting::edits(documents.named(&asked.text_document.uri)?)
        }),
        _ => Err(refusal(ErrorCode::MethodNotFound, format!("there is no method `{method}`"))),
    }
}

fn reply<P: serde::de::DeserializeOwned, R: Serialize>(
    params: Value,
    answer: impl FnOnce(P) -> Option<R>,
) -> Result<Value, ResponseError> {
    attempt(params, |params| Ok(answer(params)))
}

/// For a request that may be refused, with a reason for the user.
fn attempt<P: serde::de::DeserializeOwned, R: Serialize>(
    params: Value,
    answer: impl FnOnce(P) -> Result<Option<R>, String>,
) -> Result<Value, ResponseError> {
    let params =
        serde_json::from_value(params).map_err(|why| refusal(ErrorCode::InvalidParams, why.to_string()))?;
    answer(params).map(|result| json!(result)).map_err(|why| refusal(ErrorCode::RequestFailed, why))
}
