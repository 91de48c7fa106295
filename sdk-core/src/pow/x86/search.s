// The loop over a batch. Names in braces are offsets into Frame and Block.
//
// rdi  the frame                 rax  the current block
// rsi  the next digits to try    r8   its first step
// rdx  the end of the digits     r9   its varying steps
// rcx  the row that takes them   r10  the blocks left
//
// Ends with rsi at the group that holds a solution, or at rdx.

    mov rcx, [rdi + {first_step}]
    shl rcx, 6
    lea rcx, [rdi + rcx + {blocks} + {schedule}]
2:
    begin_group
    lea rax, [rdi + {blocks}]
    mov r8, [rdi + {first_step}]
    mov r9, [rdi + {varying_steps}]
    mov r10, [rdi + {block_count}]
3:
    compress
    dec r10
    jz 4f
    // A second block is padding: nothing in it is hoisted, and its schedule never changes.
    add rax, {block_size}
    save_chain
    xor r8d, r8d
    xor r9d, r9d
    jmp 3b
4:
    advance_unless_solved 5f
    cmp rsi, rdx
    jb 2b
5:
    finish

// Macros outlive an asm! block, and the next kernel defines the same names.
.irp name, begin_group, compress, save_chain, advance_unless_solved, finish
    .purgem \name
.endr
