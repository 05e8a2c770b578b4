//! Typed results for each view, and their rendering.
