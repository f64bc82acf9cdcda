"""Sums of products of words, compared as polynomials. Bit by bit, the solver cannot even multiply out three bytes."""

import z3

from eqsat.proving.logic import Term


def are_equal(one: Term, other: Term) -> bool:
    """False where it cannot tell."""
    atoms: dict[int, tuple[Term, Term]] = {}  # holds the term, since Z3 reuses the numbers of dead ones

    def atom(word: Term) -> Term:
        return atoms.setdefault(word.get_id(), (word, z3.BitVec(f"atom {len(atoms)}", word.size())))[1]

    def polynomial(word: Term) -> Term:
        if z3.is_bv_value(constant := z3.simplify(word)):
            return constant
        if z3.is_app_of(word, z3.Z3_OP_BADD) or z3.is_app_of(word, z3.Z3_OP_BMUL) or z3.is_app_of(word, z3.Z3_OP_BSUB):
            return word.decl()(*map(polynomial, word.children()))
        if word.num_args() == 2 and z3.is_bv_value(right := z3.simplify(word.arg(1))):
            left, number = word.arg(0), right.as_long()
            if z3.is_app_of(word, z3.Z3_OP_BSHL) and number < word.size():
                return polynomial(left) * 2**number
            if z3.is_app_of(word, z3.Z3_OP_BAND) and number & number + 1 == 0:  # the low bits: the word less the others
                return polynomial(left) - atom(z3.simplify(z3.LShR(left, number.bit_length()))) * (number + 1)
        return atom(constant)

    difference = z3.simplify(polynomial(one) - polynomial(other), som=True)
    return z3.is_bv_value(difference) and not difference.as_long()
