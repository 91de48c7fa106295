// SHA-256 with one nonce in each 32-bit lane, over the operations of avx512.s or avx2.s.
// `with_registers m` calls m with the eight working variables and four scratch registers.

// Round t. The caller rotates the names, so only d and h are written. w brings word t-2 of the
// schedule, which would come too late through memory, and leaves with word t.
.macro round t, a, b, c, d, e, f, g, h, w, x, y
    .if \t < 16
        .if \t >= 14
            vmovaps \w, [rax + {schedule} + 64*\t]
        .endif
        cmp r8, \t
        ja 7f
        vpaddd \h, \h, [rax + {schedule} + 64*\t]
    .else
        vmovaps \y, \w
        vmovaps \w, [rax + {schedule} + 64*\t]
        bt r9, \t
        jnc 6f
        small_sigma \x, \y, 17, 19, 10
        vmovaps \y, [rax + {schedule} + 64*(\t-15)]
        small_sigma \w, \y, 7, 18, 3
        vpaddd \w, \w, [rax + {schedule} + 64*(\t-16)]
        vpaddd \w, \w, [rax + {schedule} + 64*(\t-7)]
        vpaddd \w, \w, \x
        vmovaps [rax + {schedule} + 64*\t], \w
6:
        vpaddd \h, \h, \w
    .endif
    vpaddd \h, \h, [rdi + {constants} + 64*\t]
    // Adding d first and taking it out again costs one operation, but leaves only one addition
    // after each sigma. Latency, not throughput, is the limit here.
    vpaddd \h, \h, \d
    choose \x, \e, \f, \g
    big_sigma \y, \e, 6, 11, 25
    vpaddd \h, \h, \x
    vpaddd \x, \h, \y
    vpsubd \h, \x, \d
    vmovaps \d, \x
    majority \x, \a, \b, \c
    big_sigma \y, \a, 2, 13, 22
    vpaddd \h, \h, \x
    vpaddd \h, \h, \y
7:
.endm

.macro rounds a, b, c, d, e, f, g, h, v, w, x, y
    .irp t, 0, 8, 16, 24, 32, 40, 48, 56
        round (\t+0), \a, \b, \c, \d, \e, \f, \g, \h, \w, \x, \y
        round (\t+1), \h, \a, \b, \c, \d, \e, \f, \g, \v, \x, \y
        round (\t+2), \g, \h, \a, \b, \c, \d, \e, \f, \w, \x, \y
        round (\t+3), \f, \g, \h, \a, \b, \c, \d, \e, \v, \x, \y
        round (\t+4), \e, \f, \g, \h, \a, \b, \c, \d, \w, \x, \y
        round (\t+5), \d, \e, \f, \g, \h, \a, \b, \c, \v, \x, \y
        round (\t+6), \c, \d, \e, \f, \g, \h, \a, \b, \w, \x, \y
        round (\t+7), \b, \c, \d, \e, \f, \g, \h, \a, \v, \x, \y
    .endr
.endm

.macro load_state a, b, c, d, e, f, g, h, v, w, x, y
    vmovups \w, [rsi]
    vmovaps [rcx], \w
    vmovaps \a, [rdi + {hoisted} + 64*0]
    vmovaps \b, [rdi + {hoisted} + 64*1]
    vmovaps \c, [rdi + {hoisted} + 64*2]
    vmovaps \d, [rdi + {hoisted} + 64*3]
    vmovaps \e, [rdi + {hoisted} + 64*4]
    vmovaps \f, [rdi + {hoisted} + 64*5]
    vmovaps \g, [rdi + {hoisted} + 64*6]
    vmovaps \h, [rdi + {hoisted} + 64*7]
.endm

.macro add_chain a, b, c, d, e, f, g, h, v, w, x, y
    vpaddd \a, \a, [rax + {chain} + 64*0]
    vpaddd \b, \b, [rax + {chain} + 64*1]
    vpaddd \c, \c, [rax + {chain} + 64*2]
    vpaddd \d, \d, [rax + {chain} + 64*3]
    vpaddd \e, \e, [rax + {chain} + 64*4]
    vpaddd \f, \f, [rax + {chain} + 64*5]
    vpaddd \g, \g, [rax + {chain} + 64*6]
    vpaddd \h, \h, [rax + {chain} + 64*7]
.endm

.macro store_chain a, b, c, d, e, f, g, h, v, w, x, y
    vmovaps [rax + {chain} + 64*0], \a
    vmovaps [rax + {chain} + 64*1], \b
    vmovaps [rax + {chain} + 64*2], \c
    vmovaps [rax + {chain} + 64*3], \d
    vmovaps [rax + {chain} + 64*4], \e
    vmovaps [rax + {chain} + 64*5], \f
    vmovaps [rax + {chain} + 64*6], \g
    vmovaps [rax + {chain} + 64*7], \h
.endm

.macro begin_group
    with_registers load_state
.endm

.macro compress
    with_registers rounds
    with_registers add_chain
.endm

.macro save_chain
    with_registers store_chain
.endm

.macro finish
    vzeroupper
    .irp name, round, rounds, load_state, add_chain, store_chain
        .purgem \name
    .endr
    .irp name, with_registers, big_sigma, small_sigma, choose, majority
        .purgem \name
    .endr
.endm
