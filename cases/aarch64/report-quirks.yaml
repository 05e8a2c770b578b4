name: throughput-of-an-eighth-rounds-up
triple: aarch64
cpu: olympus
views: [instruction-info]
asm: |
  add x0, x0, #1
