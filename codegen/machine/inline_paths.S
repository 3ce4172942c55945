// Embeds the bitcode of runtime/kernel/inline_paths.cpp.
        .section .rodata
        .globl mloadc_inline_paths, mloadc_inline_paths_size
        .hidden mloadc_inline_paths, mloadc_inline_paths_size
        .balign 8
mloadc_inline_paths_size:
        .quad 1f - mloadc_inline_paths
mloadc_inline_paths:
        .incbin "inline_paths.bc"
1:
        .section .note.GNU-stack, "", @progbits
