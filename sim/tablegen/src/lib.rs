//! A lazy evaluator for the TableGen language.
