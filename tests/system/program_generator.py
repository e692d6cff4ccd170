"""Random C and C++ programs whose machine code has many ways in, for x86-64 and AArch64.

A seed decides the whole text. A program is a set of functions from one 64-bit number to another,
each of which may call those before it. main() gives each about the same time, and prints a checksum
of all their results. Nothing is undefined, and no floating-point result decides a branch, so one
binary always runs the same instructions, even under an emulator that rounds otherwise.
"""

from __future__ import annotations

import dataclasses
import random
from typing import Callable

# Costs are rough numbers of instructions. They only serve to keep the run time in bounds.
PROGRAM_COST = 500_000_000  # at a scale of 1000
MOST_CALLED_COST = 1500
THROW_COST = 25_000
VARIABLES = ["a", "b", "c"]

PRELUDE = r"""
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef unsigned long long u64;
#define NOINLINE __attribute__((noinline))
#define COLD __attribute__((cold, noinline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)
#define LIMBS 300

static u64 trace, limbs[LIMBS];
static double real_sum, doubles[64];
static float floats[64];
static jmp_buf escape;

static inline u64 scramble(u64 x)
{
    x = (x + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
    return x ^ x >> 29;
}

static COLD u64 rare(u64 x)
{
    trace += x;
    return trace >> 3;
}
"""

CPP_PRELUDE = """
struct Small { u64 value; };
struct Large { u64 value, more[3]; };
struct Guard {
    u64 value;
    ~Guard() { trace = trace * 3 + value; }
};
struct Shape { virtual u64 apply(u64 x) const = 0; };
"""

# Each of these adds limbs[] to a sum in a loop whose carry flag lives from one pass to the next.
X86_CHAINS = [
    "clc; 1: adcq (%1), %0; leaq 8(%1), %1; decq %2; jnz 1b; adcq $0, %0",
    "negq %2; stc; 1: sbbq (%1), %0; leaq 8(%1), %1; incq %2; jnz 1b; sbbq $0, %0",
    "clc; 1: decq %2; jz 2f; adcq (%1), %0; leaq 8(%1), %1; jmp 1b; 2: adcq $0, %0",
    "clc; 1: rclq $1, %0; notq %0; adcq (%1), %0; leaq 8(%1), %1; loop 1b",
    "stc; 1: jrcxz 2f; adcq (%1), %0; leaq 8(%1), %1; leaq -1(%2), %2; jmp 1b; 2: rcrq $1, %0",
    # A shift by a count of zero changes no flag.
    "clc; 1: pushq %2; movl $0, %k2; shlq %b2, %0; popq %2; adcq (%1), %0; leaq 8(%1), %1; "
    "decq %2; jnz 1b",
]
AARCH64_CHAINS = [
    "cmn xzr, xzr; 1: ldr x9, [%1], 8; adcs %0, %0, x9; sub %2, %2, 1; cbnz %2, 1b; "
    "adc %0, %0, xzr",
    "cmp xzr, xzr; 1: cbz %2, 2f; ldr x9, [%1], 8; sbcs %0, %0, x9; sub %2, %2, 1; b 1b; "
    "2: sbc %0, %0, xzr",
    "cmp %0, %2; 1: ldr x9, [%1], 8; ccmp %0, x9, 2, hi; csinv %0, x9, %0, cs; sub %2, %2, 1; "
    "cbnz %2, 1b",
    # The registers that linkers may use between functions are ordinary ones within a function.
    "mov x16, %0; mov x17, 7; cmn xzr, xzr; 1: ldr x9, [%1], 8; adcs x16, x16, x9; "
    "eor x17, x17, x16; sub %2, %2, 1; cbnz %2, 1b; add %0, x16, x17",
]

# Pairs of functions, FIRST and SECOND, that share code as compilers never make them do.
X86_PAIRS = [
    # A short jump into the middle of the other's first instructions.
    ("mov %rdi, %rax; xor %ecx, %ecx; mov $9, %cl; jmp 1f",
     "push %rdi; pop %rax; push $5; pop %rcx; 1: inc %eax; 2: rol $7, %rax; add %rdi, %rax; "
     "dec %ecx; jnz 2b; ret"),
    # One falls into the other.
    ("mov $6, %ecx; 1: lea 3(%rdi,%rdi,4), %rdi; dec %ecx; jnz 1b",
     "mov %rdi, %rax; mov $7, %ecx; 2: imul $77, %rax, %rax; xor %rcx, %rax; loop 2b; ret"),
    # Flags live across a jump to the other, and data below the stack pointer.
    ("mov %rdi, -8(%rsp); mov $8, %ecx; mov %rdi, %rax; add %rax, %rax; jmp 1f",
     "mov %rdi, -8(%rsp); mov $5, %ecx; mov %rdi, %rax; stc; 1: adc -8(%rsp), %rax; dec %ecx; "
     "jnz 1b; ret"),
    # A jump to a computed address, with no table, into a run of short instructions.
    ("mov %edi, %ecx; and $7, %ecx; lea 1f(%rip), %rdx; lea (%rdx,%rcx,2), %rdx; "
     "mov %edi, %eax; jmp *%rdx",
     "mov %edi, %eax; 1: .rept 4; inc %eax; add %eax, %eax; .endr; imul %rdi, %rax; ret"),
    # A jump past a prefix, into the middle of an instruction.
    ("mov %rdi, -8(%rsp); test $1, %dil; jz 1f; lock; 1: addq $0x1234567, -8(%rsp); "
     "mov -8(%rsp), %rax; ret",
     "lea 1(%rdi), %rax; ret"),
]
AARCH64_PAIRS = [
    ("mov x1, 9; b 1f", "mov x1, 5; 1: eor x0, x0, x0, ror 7; subs x1, x1, 1; b.ne 1b; ret"),
    ("mov x1, 6; 1: add x0, x0, x0, lsl 2; subs x1, x1, 1; b.ne 1b",
     "mov x1, 7; 2: eor x0, x1, x0, ror 9; sub x1, x1, 1; cbnz x1, 2b; ret"),
    ("mov x1, 8; adds x16, x0, x0; b 1f",
     "mov x1, 5; subs x16, x0, 9; 1: adcs x0, x0, x16; sub x1, x1, 1; cbnz x1, 1b; ret"),
    ("and x1, x0, 7; adr x2, 1f; add x2, x2, x1, lsl 2; br x2",
     "mvn x0, x0; 1: .rept 4; add x0, x0, 1; ror x0, x0, 3; .endr; ret"),
    # A constant among the instructions.
    ("ldr x1, 1f; mov x2, 6; 2: madd x0, x0, x1, x2; subs x2, x2, 1; b.ne 2b; ret; "
     "1: .quad 0x14000003d503201f", "add x0, x0, 1; ret"),
]


@dataclasses.dataclass
class Code:
    text: str
    cost: float


@dataclasses.dataclass
class Program:
    source: str
    assembly: str  # a second file, for the C preprocessor and the assembler
    status: int


def for_each_machine(x86: str, aarch64: str) -> str:
    return f"\n#ifdef __x86_64__\n{x86}\n#else\n{aarch64}\n#endif\n"


class Generator:
    def __init__(self, seed: int, is_cpp: bool) -> None:
        self.random = random.Random(seed)
        self.is_cpp = is_cpp
        self.parts = [PRELUDE, CPP_PRELUDE if is_cpp else ""]
        self.assembly = [".text"]
        self.costs: dict[str, float] = {}  # of each function that is complete
        self.names = 0

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def variable(self) -> str:
        return self.random.choice(VARIABLES)

    def constant(self) -> str:
        return f"{self.random.getrandbits(self.random.choice([3, 7, 20, 31, 63])) | 1}ull"

    def bits(self) -> str:
        return f"(scramble({self.variable()} + x++) >> {self.random.randrange(8, 40)})"

    def one_in(self, number: int) -> str:
        return f"{self.bits()} % {number} == 0"

    def callee(self) -> str:
        return self.random.choice([name for name, cost in self.costs.items()
                                   if cost < MOST_CALLED_COST])

    # Statements, which work on the variables a, b, c and x.

    def arithmetic(self) -> Code:
        one, other = self.random.sample(VARIABLES, 2)
        return Code(self.random.choice([
            f"{one}++;", f"{one} = ~{one};", f"{one} += {other};", f"{one} ^= {other} >> 5;",
            f"{one} = {one} * {self.constant()} + {other};", f"{one} -= {self.constant()};",
            f"{one} = {one} << 9 | {one} >> 55;", f"{one} += {other} < {one};",
            f"{one} += {other} / (x % 1000 + 1);", f"trace ^= {one};",
            f"{one} += limbs[{other} % LIMBS];", f"{one} ^= {other} << (x & 63);"]), 4)

    def call(self) -> Code:
        callee = self.callee()
        return Code(f"{self.variable()} += {callee}({self.variable()} ^ x);",
                    5 + self.costs[callee])

    def cold_path(self) -> Code:
        return Code(f"if (RARELY({self.one_in(self.random.choice([7, 60, 900]))})) {{ "
                    f"{self.arithmetic().text} {self.variable()} ^= rare({self.variable()}); "
                    f"{self.random.choice(['', '', 'return a;'])} }}", 12)

    def three_ways(self) -> Code:
        """One comparison often serves both branches, so its flags live across blocks."""
        one, other = self.random.sample(VARIABLES, 2)
        return Code(f"if (({one} & 3) < ({other} & 3)) {{ {self.arithmetic().text} }} "
                    f"else if (({one} & 3) > ({other} & 3)) {{ {self.call().text} }}", 100)

    def carry_builtins(self) -> Code:
        count = self.random.randrange(2, 20)
        body = self.random.choice([
            "u64 sum; u64 out = __builtin_add_overflow(a, limbs[k], &sum); "
            "c = out | __builtin_add_overflow(sum, c & 1, &a);",
            "unsigned __int128 wide = (unsigned __int128)a * limbs[k] + b; "
            "a += (u64)wide; b = (u64)(wide >> 64);",
            "long long out; if (__builtin_sub_overflow((long long)a, (long long)limbs[k], &out)) "
            "b++; a = (u64)out;",
            "\n#ifdef __clang__\na = __builtin_addcll(a, limbs[k], c & 1, &c);\n"
            "#else\nc = __builtin_mul_overflow(a | 1, limbs[k], &a);\n#endif\n"])
        return Code(f"for (int k = 0; k < {count}; k++) {{ {body} }}", 8 * count)

    def carry_assembly(self) -> Code:
        count = self.random.choice([3, 17, 40, 290])
        chain = self.random.choice(X86_CHAINS)
        if "push" in chain:  # The compiler may keep data below the stack pointer.
            chain = f"leaq -128(%%rsp), %%rsp; {chain}; leaq 128(%%rsp), %%rsp"
        x86, aarch64 = (text.replace("; ", "\\n")
                        for text in [chain, self.random.choice(AARCH64_CHAINS)])
        statement = for_each_machine(
            f'__asm__("{x86}" : "+r"(sum), "+r"(at), "+c"(left) : : "cc", "memory");',
            f'__asm__("{aarch64}" : "+r"(sum), "+r"(at), "+r"(left) : : "cc", "memory", "x9", '
            '"x16", "x17");')
        # Valgrind 3.19 loses the carry in that shift, so its result must decide no branch.
        use = "real_sum += (int)(sum & 0xffff);" if "shl" in chain else "a = sum;"
        return Code(f"{{ const u64 *at = limbs; u64 sum = a, left = {count}; {statement} {use} }}",
                    5 * count)

    def floating_point(self) -> Code:
        kind, array = self.random.choice([("double", "doubles"), ("float", "floats")])
        count = self.random.choice([5, 16, 61])
        step = self.random.choice([f"sum += {array}[k] * {array}[k + 1];",
                                   f"sum += {array}[k] / ({array}[k + 2] + 1);",
                                   f"{array}[k] = {array}[k] / 2 + sum;"])
        return Code(f"{{ {kind} sum = ({kind})(int)(a & 255) + 1; "
                    f"for (int k = 0; k < {count}; k++) {step} real_sum += sum; }}", 5 * count)

    def branch(self, depth: int) -> Code:
        one, other = self.block(depth), self.block(depth)
        return Code(f"if ({self.one_in(2)}) {one.text} else {other.text}",
                    20 + (one.cost + other.cost) / 2)

    def loop(self, depth: int) -> Code:
        body, index, count = self.block(depth), self.name("i"), self.random.choice([2, 4, 9])
        leave = self.random.choice(["", f"if ({self.one_in(19)}) break;",
                                    f"if ({self.one_in(5)}) continue;"])
        return Code(f"for (u64 {index} = x % 3 + {count}; {index}--;) {{ {leave} {body.text} }}",
                    (count + 1) * (body.cost + 10))

    def switch(self, depth: int) -> Code:
        span = self.random.choice([5, 8, 14, 30] + ([70, 300, 1100] if depth else []))
        first = self.random.choice([0, 0, 3, 1000])
        density = self.random.choice([1, 0.8, 0.45]) if span < 1000 else 0.3
        values = [value for value in range(span) if self.chance(density)] or [0]
        if self.chance(0.3):
            self.random.shuffle(values)
        lines, cost = [], 0.0
        kinds: list[Callable[[], Code]] = [
            self.arithmetic, lambda: Code("", 0), lambda: Code("b ^= rare(a);", 10),
            lambda: self.block(0) if span < 50 else self.arithmetic()]
        for value in values:
            body = self.random.choices(kinds, [8, 1, 1, 2])[0]()
            end = self.random.choices(["break;", "", "return a ^ b;"], [12, 7, 1])[0]
            lines.append(f"case {first + value}: {body.text} {end}")
            cost += 2 * body.cost / span
        is_full = len(values) == span
        lines.append("break; default: " + self.random.choice(
            ["__builtin_unreachable();"] if is_full else ["break;", "c += rare(b);", "c--;"]))
        return Code(f"switch ({self.bits()} % {span} + {first}) {{\n" + "\n".join(lines) + "\n}",
                    40 + cost)

    def throw(self) -> Code:
        rarity = self.random.choice([101, 499])
        thrown = self.random.choice(["Small{a}", "Large{b, {a, b, c}}", "(int)(c & 255)"])
        return Code(f"if ({self.one_in(rarity)}) throw {thrown};", 10 + THROW_COST / rarity)

    def attempt(self, depth: int) -> Code:
        body, call, throw = self.block(depth), self.call(), self.throw()
        handlers = self.random.sample([
            f"catch (const Small &error) {{ a += error.value; {self.block(0).text} }}",
            "catch (Large error) { Guard inner{c}; b ^= error.more[1]; if (b & 1) throw; }",
            "catch (int number) { c += number; if (number & 1) throw Small{c}; }"],
            self.random.randrange(1, 4)) + (["catch (...) { a++; }"] if self.chance(0.4) else [])
        return Code(f"try {{ Guard outer{{a}}; {call.text} {{ Guard inner{{b}}; {body.text} "
                    f"{throw.text} }} }} " + "\n".join(handlers),
                    10 + body.cost + call.cost + throw.cost)

    def statement(self, depth: int) -> Code:
        kinds: list[tuple[Callable[[], Code], float]] = [
            (self.arithmetic, 6), (self.call, 2), (self.cold_path, 2), (self.three_ways, 1),
            (self.carry_builtins, 0.7), (self.carry_assembly, 0.7), (self.floating_point, 0.7),
            (self.throw, 0.5 * self.is_cpp)]
        if depth:
            kinds += [(lambda: self.branch(depth - 1), 3), (lambda: self.loop(depth - 1), 3),
                      (lambda: self.switch(depth - 1), 3),
                      (lambda: self.attempt(depth - 1), 4 * self.is_cpp)]
        return self.random.choices([kind for kind, _ in kinds],
                                   [weight for _, weight in kinds])[0]()

    def block(self, depth: int) -> Code:
        statements = [self.statement(depth) for _ in range(self.random.randrange(1, 4))]
        return Code("{\n" + "\n".join(each.text for each in statements) + "\n}",
                    sum(each.cost for each in statements))

    # Functions.

    def define(self, stem: str, body: str, cost: float, marks: str = "", name: str = "") -> str:
        name = name or self.name(stem)
        marks = marks or self.random.choice(["NOINLINE", "static NOINLINE", "static NOINLINE",
                                             "static"])
        self.parts.append(f"{marks} u64 {name}(u64 x)\n{{\n{body}\n}}\n")
        self.costs[name] = cost + 10
        return name

    def define_with_variables(self, stem: str, code: Code, marks: str = "") -> None:
        self.define(stem, f"u64 a = x, b = x * {self.constant()}, c = {self.constant()};\n"
                    f"{code.text}\nreturn a + (b ^ c);", code.cost, marks)

    def tiny(self) -> None:
        self.define("tiny", self.random.choice([
            "return x;", "return 0;", "return x + 1;", "return -x;", "return (unsigned)x;",
            f"return x * {self.constant()};"]), 2)

    def nested(self) -> None:
        self.define_with_variables("nested", self.block(self.random.choice([2, 2, 3])))

    def switching(self) -> None:
        code = self.switch(1)
        self.define_with_variables("switching", Code(
            f"for (int pass = 0; pass < 6; pass++) {code.text}", 6 * code.cost))

    def catching(self) -> None:
        self.define_with_variables("catching", self.attempt(self.random.choice([1, 2])))

    def interpreter(self) -> None:
        labels = [self.name("op") for _ in range(self.random.choice([3, 8, 21]))]
        if self.chance(0.5):
            table = "static const void *const table[] = {" + ", ".join(
                f"&&{label}" for label in labels)
            target = "table[%s]"
        else:
            table = "static const int table[] = {" + ", ".join(
                f"(int)((char *)&&{label} - (char *)&&{labels[0]})" for label in labels)
            target = f"(void *)((char *)&&{labels[0]} + table[%s])"
        dispatch = "if (!left--) goto done; goto *" + target % f"scramble(x++) % {len(labels)}"
        steps = [f"{label}: {self.arithmetic().text} "
                 f"{dispatch + ';' if label == labels[-1] or self.chance(0.7) else ''}"
                 for label in labels]
        self.define_with_variables("interpreter", Code(
            "\n".join([table + "};", "int left = 12;", dispatch + ";", *steps, "done:"]), 400),
            "static NOINLINE")

    def unrolled(self) -> None:
        """A switch that jumps into the middle of a loop."""
        cases = " ".join(f"case {left}: {self.arithmetic().text}" for left in range(7, 0, -1))
        self.define_with_variables("unrolled", Code(
            f"int left = 4; switch (x % 8) {{ case 0: do {{ a++; {cases} }} while (--left); }}",
            150))

    def escaping(self) -> None:
        leaf, deep = self.name("leap"), self.random.randrange(4)
        self.parts.append(f"static NOINLINE u64 {leaf}(u64 x, int depth)\n{{\n"
                          "if (!depth && x % 5 == 0) longjmp(escape, 1 + (int)(x & 1));\n"
                          f"return depth ? scramble({leaf}(x * 3 + 1, depth - 1)) : x;\n}}\n")
        self.define("escaping", "volatile u64 kept = x;\nvolatile int left = 4;\n"
                    "switch (setjmp(escape)) { case 0: break; case 1: kept += 5; break; "
                    "default: kept = ~kept; }\n"
                    f"while (left-- > 0) kept = {leaf}(scramble(kept), {deep});\nreturn kept;",
                    300, "static NOINLINE")

    def tail_calling(self) -> None:
        one, other = self.callee(), self.callee()
        self.define("tail", self.random.choice([
            f"return {one}(x);", f"if (x & 4) return {one}(x); return {other}(x + 1);"]),
            max(self.costs[one], self.costs[other]))

    def recursive(self) -> None:
        name, twin = self.name("recursive"), self.name("twin")
        self.parts.append(f"static NOINLINE u64 {twin}(u64 x);")
        self.define("", self.random.choice([
            f"return x % 8 ? {twin}(x - 1) : scramble(x);",
            f"return x % 8 < 2 ? x : {name}(x - 1) * 3 + {twin}(x - 2);"]), 200, name=name)
        self.define("", f"return x % 8 ? {name}(x - 1) : ~x;", 200, "static NOINLINE", twin)

    def pointing(self) -> None:
        callees = [self.callee() for _ in range(self.random.randrange(2, 6))]
        cost = 30 + sum(self.costs[callee] for callee in callees) / len(callees)
        pick = f"[scramble(x) % {len(callees)}]"
        if self.is_cpp and self.chance(0.5):
            kinds = [self.name("Kind") for _ in callees]
            self.parts += [f"static struct {kind} : Shape {{ u64 apply(u64 x) const override "
                           f"{{ return {callee}(x); }} }} one{kind};"
                           for kind, callee in zip(kinds, callees)]
            table = ", ".join(f"&one{kind}" for kind in kinds)
            body = f"static const Shape *table[] = {{{table}}};\nreturn table{pick}->apply(x)"
        else:
            body = (f"static u64 (*table[])(u64) = {{{', '.join(callees)}}};\n"
                    f"return table{pick}(x)")
        self.define("pointing", body + self.random.choice([";", " + x;"]), cost)

    def variadic(self) -> None:
        name = self.name("variadic")
        self.parts.append(f"static NOINLINE u64 {name}(int count, ...)\n{{\n"
                          "volatile u64 *all = (u64 *)__builtin_alloca(count * sizeof(u64));\n"
                          "va_list list; va_start(list, count);\n"
                          "for (int k = 0; k < count; k++) all[k] = va_arg(list, u64);\n"
                          "va_end(list);\nreturn all[0] + 3 * all[count - 1];\n}\n")
        self.define("passing", f"return {name}((int)(x % 7) + 1, x, ~x, x * 3, x, -x, x, x >> 3);",
                    80)

    def hand_written(self) -> None:
        names = [self.name("hand"), self.name("hand")]
        self.assembly.append(for_each_machine(*(
            "\n".join(f".globl {name}\n.type {name}, %function\n{name}:\n.cfi_startproc\n"
                      + body.replace("; ", "\n") + f"\n.cfi_endproc\n.size {name}, . - {name}"
                      for name, body in zip(names, self.random.choice(pairs)))
            for pairs in [X86_PAIRS, AARCH64_PAIRS])))
        for name in names:
            self.parts.append(('extern "C" ' if self.is_cpp else "") + f"u64 {name}(u64 x);")
            self.costs[name] = 40

    def main(self, status: int) -> str:
        loops = []
        for name, cost in self.costs.items():
            step = f"sum = sum * 31 + {name}(scramble(i));"
            if self.is_cpp:
                step = f"try {{ {step} }} catch (...) {{ sum++; }}"
            passes = PROGRAM_COST / len(self.costs) / (cost + 15)
            loops.append(f"for (u64 i = 0; i <= {passes:.0f} * scale / 1000; i++) {step}")
        return "\n".join([
            "int main(int count, char **words)\n{",
            "u64 sum = 0, scale = count > 1 ? strtoull(words[1], NULL, 10) : 1000;",
            "for (int k = 0; k < LIMBS; k++) limbs[k] = scramble(scramble(k));",
            "for (int k = 0; k < 64; k++) doubles[k] = floats[k] = k + 1;", *loops,
            'printf("%016llx %016llx %a\\n", sum, trace, real_sum);', f"return {status};\n}}\n"])

    def program(self) -> Program:
        self.tiny()
        kinds = [self.nested, self.nested, self.switching, *self.random.sample([
            self.tiny, self.nested, self.switching, self.interpreter, self.unrolled, self.escaping,
            self.tail_calling, self.recursive, self.pointing, self.variadic, self.hand_written], 7)]
        kinds += [self.catching] * 2 * self.is_cpp
        self.random.shuffle(kinds)
        for kind in kinds:
            kind()
        status = self.random.choice([0, 0, 0, 3])
        return Program("\n".join([*self.parts, self.main(status)]),
                       "\n".join([*self.assembly, '.section .note.GNU-stack, "", %progbits\n']),
                       status)


def generate(seed: int, is_cpp: bool) -> Program:
    return Generator(seed, is_cpp).program()
