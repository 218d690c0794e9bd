//! Lexers, grammars and syntax trees.
