format: 1
architecture: x86
cpu: btver2
name: Example
issue_width: 2
micro_op_buffer_size: 32
retire_control_unit: {reorder_buffer_size: 24, max_retire_per_cycle: 2}
load_queue: Loads
store_queue: Stores
resources:
  Alu0: {units: 1}
  Alu1: {units: 1}
  Alu: {members: [Alu0, Alu1], buffer_size: 12}
  Divider: {units: 1, buffer_size: 0, super: Alu1}
  Loads: {units: 1, buffer_size: 8}
  Stores: {units: 1, buffer_size: 4}
register_files:
  Integer:
    physical_registers: 48
    costs: {GR64: 1, CCR: 1}
    eliminates_moves_of: [GR64]
    max_moves_eliminated_per_cycle: 2
    eliminates_zero_moves_only: true
counters: {cycles: cpu_clk_unhalted}
classes:
  Simple: {micro_ops: 1, latency: 1, write_kinds: [1], resources: {Alu: 1}, source: "Example.td:9"}
  Free: {micro_ops: 1, latency: 0, retires_out_of_order: true}
  Divide:
    micro_ops: 2
    latencies: [20, 21, -1]
    resources: {Alu1: 8, Alu: 8, Divider: 8}
    acquire_at: {Divider: 1}
    expanded: true
    read_advances: [{operand: 0, cycles: 1, write_kinds: [1]}, {operand: 1, cycles: -2}]
    begins_group: true
    ends_group: true
opcodes:
  - {names: [DIV32r, DIV64r], class: Divide}
  - names: [LEA64r]
    class: unresolved
    variants:
      - {when: [{operand: 3, is: absent}, {operand: 4, equals: 0}], class: Free}
      - {when: [{operand: 3, is: absent}, {operand: 4, is: expression}], class: Divide}
      - {when: [{operand: 3, is: absent}], class: Simple}
      - {when: [{operand: 4, mask: 3, equals: 1}, {operand: 2, at_most: 2}], class: Simple}
      - {when: [{operand: 4, mask: 3, equals: 1}], class: Free}
  - {names: [MOV64rr], class: Simple, eliminable_move: true}
  - {names: [SBB32rr], class: Simple, idiom: dependency-breaking, independent_reads: [0, 1]}
  - names: [XADD32rr]
    class: Simple
    variants:
      - {when: [{prefix: lock}], class: unsupported}
      - {when: [{feature: avx2}], class: Divide}
      - {when: [{operand_count: 3}], class: Free}
      - {when: [{operand: 0, is: repeated}], eliminable_move: true}
  - names: [XOR32rr]
    class: Simple
    variants:
      - {when: [{operand: 1, same_as: 2}], class: Free}
      - {when: [{operand: 1, register: ESP}], idiom: none}
      - {when: [{operand: 1, same_as: 2}], idiom: zero}
