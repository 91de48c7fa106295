// The operations of lanes.s on 16 lanes. vpternlogd's constant is a truth table.

.macro with_registers name
    \name zmm0, zmm1, zmm2, zmm3, zmm4, zmm5, zmm6, zmm7, zmm8, zmm9, zmm10, zmm15
.endm

.macro big_sigma out, x, r1, r2, r3
    vprord \out, \x, \r1
    vprord zmm11, \x, \r2
    vprord zmm12, \x, \r3
    vpternlogd \out, zmm11, zmm12, 0x96
.endm

.macro small_sigma out, x, r1, r2, shift
    vprord \out, \x, \r1
    vprord zmm11, \x, \r2
    vpsrld zmm12, \x, \shift
    vpternlogd \out, zmm11, zmm12, 0x96
.endm

.macro choose out, e, f, g
    vmovdqa32 \out, \g
    vpternlogd \out, \e, \f, 0xb8
.endm

.macro majority out, a, b, c
    vmovdqa32 \out, \c
    vpternlogd \out, \a, \b, 0xe8
.endm

.macro advance_unless_solved solved
    vptestnmd k1, zmm0, [rdi + {zero_mask}]
    kortestw k1, k1
    jnz \solved
    add rsi, 64
.endm
