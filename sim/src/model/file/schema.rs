//! The keys of a model file, as docs/model-files.md describes them. Stored files must open in
//! every later release, so keys are only ever added.

use serde::{Deserialize, Serialize};

use crate::yaml::Entries;

/// Raised only if a key has to change its meaning.
pub(super) const FORMAT: u32 = 1;
/// In place of a class's name.
pub(super) const UNSUPPORTED: &str = "unsupported";
pub(super) const UNRESOLVED: &str = "unresolved";

#[derive(Default, Serialize, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "a model: keys such as `extends` and `resources`"
)]
pub(super) struct Document {
    pub format: Option<u32>,
    pub architecture: Option<String>,
    pub cpu: Option<String>,
    pub extends: Option<String>,
    pub name: Option<String>,
    pub issue_width: Option<u32>,
    pub micro_op_buffer_size: Option<i32>,
    pub throughput_counts_from_issue: Option<bool>,
    pub retire_control_unit: RetireEntry,
    pub load_queue: Option<String>,
    pub store_queue: Option<String>,
    pub resources: Entries<ResourceEntry>,
    #[serde(skip_serializing_if = "Entries::is_empty")]
    pub register_files: Entries<RegisterFileEntry>,
    #[serde(skip_serializing_if = "Entries::is_empty")]
    pub counters: Entries<String>,
    pub classes: Entries<ClassEntry>,
    pub opcodes: Vec<OpcodesEntry>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "`reorder_buffer_size` or `max_retire_per_cycle`")]
pub(super) struct RetireEntry {
    pub reorder_buffer_size: Option<i32>,
    pub max_retire_per_cycle: Option<i32>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a resource, such as `{units: 2}`")]
pub(super) struct ResourceEntry {
    pub units: Option<u32>,
    pub members: Option<Vec<String>>,
    pub buffer_size: Option<i32>,
    #[serde(rename = "super")]
    pub super_resource: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a register file, such as `{physical_registers: 64}`")]
pub(super) struct RegisterFileEntry {
    pub physical_registers: Option<u32>,
    pub costs: Option<Entries<u32>>,
    pub eliminates_moves_of: Option<Vec<String>>,
    pub max_moves_eliminated_per_cycle: Option<u32>,
    pub eliminates_zero_moves_only: Option<bool>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a class, such as `{latency: 3}`")]
pub(super) struct ClassEntry {
    pub micro_ops: Option<u16>,
    pub latency: Option<i16>,
    pub latencies: Option<Vec<i16>>,
    pub write_kinds: Option<Vec<u16>>,
    pub resources: Option<Entries<u16>>,
    pub acquire_at: Option<Entries<u16>>,
    /// `resources` has the enclosing groups and super-resources already.
    pub expanded: Option<bool>,
    pub read_advances: Option<Vec<ReadAdvanceEntry>>,
    pub begins_group: Option<bool>,
    pub ends_group: Option<bool>,
    pub retires_out_of_order: Option<bool>,
    pub source: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a read-advance, such as `{operand: 0, cycles: 3}`")]
pub(super) struct ReadAdvanceEntry {
    pub operand: u16,
    pub cycles: i32,
    pub write_kinds: Option<Vec<u16>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an entry such as `{match: IMUL, latency: 5}`")]
pub(super) struct OpcodesEntry {
    pub names: Option<Vec<String>>,
    #[serde(rename = "match")]
    pub pattern: Option<String>,
    pub class: Option<String>,
    pub idiom: Option<IdiomKind>,
    pub independent_reads: Option<Vec<u8>>,
    pub eliminable_move: Option<bool>,
    pub may_load: Option<bool>,
    pub may_store: Option<bool>,
    pub has_side_effects: Option<bool>,
    pub variants: Option<Vec<VariantEntry>>,
    pub latency: Option<i16>,
    pub micro_ops: Option<u16>,
    pub resources: Option<Entries<u16>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a variant, such as `{when: [...], class: Fast}`")]
pub(super) struct VariantEntry {
    pub when: Vec<Condition>,
    pub class: Option<String>,
    pub idiom: Option<IdiomKind>,
    pub independent_reads: Option<Vec<u8>>,
    pub eliminable_move: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum IdiomKind {
    None,
    Zero,
    DependencyBreaking,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a condition, such as `{operand: 1, same_as: 2}`")]
pub(super) struct Condition {
    pub operand: Option<u8>,
    pub register: Option<String>,
    pub same_as: Option<u8>,
    pub mask: Option<i64>,
    pub equals: Option<i64>,
    pub at_most: Option<i64>,
    pub is: Option<OperandKind>,
    pub operand_count: Option<u8>,
    pub feature: Option<String>,
    pub prefix: Option<Prefix>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum OperandKind {
    Absent,
    Expression,
    Repeated,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Prefix {
    Lock,
}
