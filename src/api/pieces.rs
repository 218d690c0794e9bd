//! The pieces of a level as files. Each has a folder of its own, `<name>`, which is on no disk.

use std::path::{Path, PathBuf};

use crowdc_runtime::Piece;

const SCENE: &str = "piece.vic";

pub fn path_of(piece: &Piece) -> PathBuf {
    Path::new(&format!("<{}>", piece.name)).join(SCENE)
}

/// The piece whose folder a path is in, and the rest of the path.
pub fn owner<'a>(pieces: &'a [Piece], path: &'a Path) -> Option<(&'a Piece, &'a Path)> {
    let mut components = path.components();
    let name = components.next()?.as_os_str().to_str()?.strip_prefix('<')?.strip_suffix('>')?;
    Some((pieces.iter().find(|piece| piece.name == name)?, components.as_path()))
}

/// `None` for a path that is in no piece's folder.
pub fn read(pieces: &[Piece], path: &Path) -> Option<Result<Vec<u8>, String>> {
    let (piece, rest) = owner(pieces, path)?;
    if rest == Path::new(SCENE) {
        return Some(Ok(piece.text.as_bytes().into()));
    }
    let found = piece.files.iter().find(|(name, _)| Path::new(name) == rest);
    Some(
        found
            .map(|(_, bytes)| bytes.to_vec())
            .ok_or_else(|| format!("the piece `{}` has no such file", piece.name)),
    )
}
