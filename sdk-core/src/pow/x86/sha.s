// SHA-256 on the SHA extensions. Four hashes run side by side to hide the latency of the round
// instruction. Each has two registers of state and 16 bytes of every row; a step is four rounds.

.macro each_stream name, argument=0
    \name 0, xmm1, xmm2, \argument
    \name 1, xmm3, xmm4, \argument
    \name 2, xmm5, xmm6, \argument
    \name 3, xmm7, xmm8, \argument
.endm

.macro load_state s, abef, cdgh, unused
    movd xmm9, dword ptr [rsi + 4*\s]
    pshufd xmm9, xmm9, 0
    pand xmm9, [rdi + {digits_mask}]
    por xmm9, [rdi + {template}]
    movdqa [rcx + 16*\s], xmm9
    movdqa \abef, [rdi + {hoisted}]
    movdqa \cdgh, [rdi + {hoisted} + 64]
.endm

.macro extend_schedule s, abef, cdgh, step
    movdqa xmm9, [rax + {schedule} + 64*(\step-4) + 16*\s]
    sha256msg1 xmm9, [rax + {schedule} + 64*(\step-3) + 16*\s]
    movdqa xmm10, [rax + {schedule} + 64*(\step-1) + 16*\s]
    movdqa xmm11, xmm10
    palignr xmm11, [rax + {schedule} + 64*(\step-2) + 16*\s], 4
    paddd xmm9, xmm11
    sha256msg2 xmm9, xmm10
    movdqa [rax + {schedule} + 64*\step + 16*\s], xmm9
.endm

.macro four_rounds s, abef, cdgh, step
    movdqa xmm0, [rax + {schedule} + 64*\step + 16*\s]
    paddd xmm0, [rdi + {constants} + 64*\step]
    sha256rnds2 \cdgh, \abef
    pshufd xmm0, xmm0, 0x0e
    sha256rnds2 \abef, \cdgh
.endm

.macro add_chain s, abef, cdgh, unused
    paddd \abef, [rax + {chain} + 16*\s]
    paddd \cdgh, [rax + {chain} + 64 + 16*\s]
.endm

.macro store_chain s, abef, cdgh, unused
    movdqa [rax + {chain} + 16*\s], \abef
    movdqa [rax + {chain} + 64 + 16*\s], \cdgh
.endm

.macro jump_if_solved s, abef, cdgh, solved
    ptest \abef, [rdi + {zero_mask}]
    jz \solved
.endm

.macro begin_group
    each_stream load_state
.endm

.macro compress
    .irp step, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        // The schedule runs two steps ahead, so that the rounds never wait for it.
        .if \step >= 2 && \step < 14
            bt r9, \step+2
            jnc 6f
            each_stream extend_schedule, (\step+2)
6:
        .endif
        .if \step < 4
            cmp r8, \step
            ja 7f
        .endif
        each_stream four_rounds, \step
7:
    .endr
    each_stream add_chain
.endm

.macro save_chain
    each_stream store_chain
.endm

.macro advance_unless_solved solved
    each_stream jump_if_solved, \solved
    add rsi, 16
.endm

.macro finish
    .irp name, each_stream, load_state, extend_schedule, four_rounds
        .purgem \name
    .endr
    .irp name, add_chain, store_chain, jump_if_solved
        .purgem \name
    .endr
.endm
