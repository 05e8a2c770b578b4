# A compact branch may not be followed by another branch, so the assembler pads a last one.
name: last-compact-branch-is-padded
triple: mips64
cpu: i6400
iterations: 4
expect: {instructions: 12}
asm: |
  loop:
  daddiu $4, $4, -1
  bnezc $4, loop
