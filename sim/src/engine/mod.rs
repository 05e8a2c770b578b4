//! The pipeline: lowering, stages, hardware units and observers.
