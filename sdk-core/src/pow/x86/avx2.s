// The operations of lanes.s on 8 lanes. AVX2 has no rotate, so each is two shifts.

.macro with_registers name
    \name ymm0, ymm1, ymm2, ymm3, ymm4, ymm5, ymm6, ymm7, ymm8, ymm9, ymm10, ymm15
.endm

.macro small_sigma out, x, r1, r2, shift
    vpsrld \out, \x, \shift
    vpsrld ymm11, \x, \r1
    vpslld ymm12, \x, 32-\r1
    vpsrld ymm13, \x, \r2
    vpslld ymm14, \x, 32-\r2
    vpxor ymm11, ymm11, ymm12
    vpxor ymm13, ymm13, ymm14
    vpxor \out, \out, ymm11
    vpxor \out, \out, ymm13
.endm

.macro big_sigma out, x, r1, r2, r3
    small_sigma \out, \x, \r1, \r2, \r3
    vpslld ymm11, \x, 32-\r3
    vpxor \out, \out, ymm11
.endm

.macro choose out, e, f, g
    vpxor \out, \f, \g
    vpand \out, \out, \e
    vpxor \out, \out, \g
.endm

.macro majority out, a, b, c
    vpxor \out, \b, \c
    vpand ymm11, \b, \c
    vpand \out, \out, \a
    vpxor \out, \out, ymm11
.endm

.macro advance_unless_solved solved
    vpand ymm8, ymm0, [rdi + {zero_mask}]
    vpxor ymm9, ymm9, ymm9
    vpcmpeqd ymm8, ymm8, ymm9
    vptest ymm8, ymm8
    jnz \solved
    add rsi, 32
.endm
