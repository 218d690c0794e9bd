//! Sorts a recording by who it is of. Frames come in the order of time, and both formats want each track whole.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

/// A stream goes to the disk whenever it has this many bytes.
const CHUNK: usize = 16 << 10;

/// A file with no name, which is gone when the process is.
pub struct Spool {
    file: BufWriter<File>,
    length: u64,
}

/// The bytes of one track.
#[derive(Default)]
pub struct Stream {
    /// Where each earlier part begins in the spool, and its length.
    chunks: Vec<(u64, u32)>,
    pub tail: Vec<u8>,
}

impl Spool {
    pub fn new(folder: &Path) -> io::Result<Spool> {
        Ok(Spool { file: BufWriter::with_capacity(1 << 20, tempfile::tempfile_in(folder)?), length: 0 })
    }

    #[inline]
    pub fn spill_if_full(&mut self, stream: &mut Stream) -> io::Result<()> {
        if stream.tail.len() >= CHUNK { self.spill(stream) } else { Ok(()) }
    }

    /// For a stream that is complete.
    pub fn close(&mut self, stream: &mut Stream) -> io::Result<()> {
        self.spill(stream)?;
        stream.tail = Vec::new();
        Ok(())
    }

    fn spill(&mut self, stream: &mut Stream) -> io::Result<()> {
        self.file.write_all(&stream.tail)?;
        stream.chunks.push((self.length, stream.tail.len() as u32));
        self.length += stream.tail.len() as u64;
        stream.tail.clear();
        Ok(())
    }

    /// Nothing may be spilt after this.
    pub fn read(&mut self, stream: &Stream, bytes: &mut Vec<u8>) -> io::Result<()> {
        self.file.flush()?;
        bytes.clear();
        for &(start, length) in &stream.chunks {
            let (mut file, end) = (self.file.get_ref(), bytes.len());
            bytes.resize(end + length as usize, 0);
            file.seek(SeekFrom::Start(start))?;
            file.read_exact(&mut bytes[end..])?;
        }
        bytes.extend(&stream.tail);
        Ok(())
    }
}
