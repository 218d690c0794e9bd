//! Translates the IR's expressions to Cranelift's. A trap would kill the process, so all that
//! could trap is tested first.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I32, I64};
use cranelift_codegen::ir::{BlockArg, InstBuilder, MemFlagsData, Value};
use crowdc_compiler::ir::{Binary, Checked, Expr, Site, Unary};

use super::conditions::{Comparison, extreme, is_leaf};
use super::machine_type;
use super::translator::Translator;
use crate::engine::native::imports::Import;

/// That of a power of two, by which to multiply gives the very bits of a division.
fn exact_inverse(divisor: &Expr) -> Option<f64> {
    let &Expr::Float(divisor) = divisor else { return None };
    Some(1.0 / divisor).filter(|inverse| divisor.to_bits() << 12 == 0 && inverse.is_normal())
}

impl Translator<'_, '_, '_> {
    pub fn value(&mut self, expr: &Expr) -> Value {
        match expr {
            Expr::Integer(value) => self.builder.ins().iconst(I64, *value),
            Expr::Float(value) => self.builder.ins().f64const(*value),
            Expr::Load(kind, slot) => self.load(*kind, slot),
            Expr::FrameOffset => self.frame_offset,
            Expr::Unary(operation, operand) => {
                let operand = self.value(operand);
                self.unary(*operation, operand)
            }
            Expr::Binary(Binary::FloatDivide, operands)
                if let Some(inverse) = exact_inverse(&operands[1]) =>
            {
                let [left, right] = [self.value(&operands[0]), self.builder.ins().f64const(inverse)];
                self.binary(Binary::FloatMultiply, left, right)
            }
            // In this form the comparison needs no jump, which the processor could not foresee. NaN is rare.
            _ if let Some((operands, is_greater)) = extreme(expr) => {
                let [a, b] = operands.map(|operand| self.value(operand));
                let [low, high] = if is_greater { [a, b] } else { [b, a] };
                let beats = self.builder.ins().fcmp(FloatCC::LessThan, low, high);
                let chosen = self.builder.ins().select(beats, b, a);
                let is_nan = self.builder.ins().fcmp(FloatCC::Unordered, a, a);
                self.builder.ins().select(is_nan, b, chosen)
            }
            Expr::Binary(operation, operands) => {
                let [left, right] = operands.each_ref().map(|operand| self.value(operand));
                self.binary(*operation, left, right)
            }
            Expr::Checked(operation, operands, site) => self.checked(*operation, operands, *site),
            Expr::Select(parts) if is_leaf(&parts[1]) && is_leaf(&parts[2]) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.value(part));
                self.builder.ins().select(condition, then, otherwise)
            }
            Expr::Select(parts) => {
                let [first, second, after] = [(); 3].map(|()| self.builder.create_block());
                let result = self.builder.append_block_param(after, machine_type(expr.kind()));
                self.branch(&parts[0], first, second);
                for (block, arm) in [(first, &parts[1]), (second, &parts[2])] {
                    self.enter(block);
                    let value = self.value(arm);
                    self.builder.ins().jump(after, &[value.into()]);
                }
                self.enter(after);
                result
            }
        }
    }

    fn unary(&mut self, operation: Unary, x: Value) -> Value {
        let build = self.builder.ins();
        match operation {
            Unary::FromInteger => build.fcvt_from_sint(F64, x),
            Unary::Negate => build.fneg(x),
            Unary::Abs => build.fabs(x),
            Unary::Sqrt => build.sqrt(x),
            Unary::Floor => build.floor(x),
            Unary::Ceil => build.ceil(x),
            Unary::Round
            | Unary::Exp
            | Unary::Log
            | Unary::Sin
            | Unary::Cos
            | Unary::Tan
            | Unary::Asin
            | Unary::Acos
            | Unary::Atan => {
                let code = build.iconst(I32, operation as i64);
                self.call_import(Import::Unary, &[code, x], F64)
            }
        }
    }

    fn binary(&mut self, operation: Binary, a: Value, b: Value) -> Value {
        let build = self.builder.ins();
        match operation {
            Binary::Add => build.iadd(a, b),
            Binary::Subtract => build.isub(a, b),
            Binary::Multiply => build.imul(a, b),
            Binary::And => build.band(a, b),
            Binary::Or => build.bor(a, b),
            Binary::Xor => build.bxor(a, b),
            Binary::ShiftLeft => build.ishl(a, b),
            Binary::ShiftRight => build.ushr(a, b),
            Binary::FloatAdd => build.fadd(a, b),
            Binary::FloatSubtract => build.fsub(a, b),
            Binary::FloatMultiply => build.fmul(a, b),
            Binary::FloatDivide => build.fdiv(a, b),
            Binary::FloatRemainder | Binary::Pow | Binary::Atan2 => {
                let code = build.iconst(I32, operation as i64);
                self.call_import(Import::Binary, &[code, a, b], F64)
            }
            comparison => {
                let holds = match Comparison::of(comparison).expect("all others compare") {
                    Comparison::Integers(how) => build.icmp(how, a, b),
                    Comparison::Floats(how) => build.fcmp(how, a, b),
                };
                self.builder.ins().uextend(I64, holds)
            }
        }
    }

    fn checked(&mut self, operation: Checked, operands: &[Expr; 2], site: Site) -> Value {
        let [a, b] = operands.each_ref().map(|operand| self.value(operand));
        let fail_if = |this: &mut Self, fails| this.fail_if(fails, operation, [a, b], site);
        let (result, fails) = match operation {
            Checked::Add => self.builder.ins().sadd_overflow(a, b),
            Checked::Subtract => self.builder.ins().ssub_overflow(a, b),
            Checked::Multiply => self.builder.ins().smul_overflow(a, b),
            Checked::Index | Checked::ListIndex => {
                (a, self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, a, b))
            }
            Checked::Truncate => {
                let [least, bound] =
                    [-Checked::INTEGER_BOUND, Checked::INTEGER_BOUND].map(|x| self.builder.ins().f64const(x));
                let below = self.builder.ins().fcmp(FloatCC::LessThan, a, least);
                let is_less = self.builder.ins().fcmp(FloatCC::LessThan, a, bound);
                let is_nan_or_above = self.builder.ins().icmp_imm_s(IntCC::Equal, is_less, 0);
                (self.builder.ins().fcvt_to_sint_sat(I64, a), self.builder.ins().bor(below, is_nan_or_above))
            }
            Checked::Divide | Checked::Remainder => {
                let may_be =
                    |divisor| operands[1].constant().is_none() || operands[1] == Expr::Integer(divisor);
                if may_be(0) {
                    let by_zero = self.builder.ins().icmp_imm_s(IntCC::Equal, b, 0);
                    fail_if(self, by_zero);
                }
                if operation == Checked::Remainder {
                    return self.builder.ins().srem(a, b);
                }
                if may_be(-1) {
                    let is_least = self.builder.ins().icmp_imm_s(IntCC::Equal, a, i64::MIN);
                    let by_minus_one = self.builder.ins().icmp_imm_s(IntCC::Equal, b, -1);
                    let overflows = self.builder.ins().band(is_least, by_minus_one);
                    fail_if(self, overflows);
                }
                return self.builder.ins().sdiv(a, b);
            }
        };
        fail_if(self, fails);
        result
    }

    /// The fault's arguments are made in a cold block of their own, out of the way of the usual path.
    fn fail_if(&mut self, fails: Value, operation: Checked, [left, right]: [Value; 2], site: Site) {
        let report = *self.failed_operation.get_or_insert_with(|| {
            let block = self.builder.create_block();
            self.builder.set_cold_block(block);
            for ty in [I64, I64, I64, I32] {
                self.builder.append_block_param(block, ty);
            }
            block
        });
        let [failed, after] = [(); 2].map(|()| self.builder.create_block());
        self.builder.set_cold_block(failed);
        self.builder.ins().brif(fails, failed, &[], after, &[]);
        self.enter(failed);
        let build = &mut self.builder;
        let left = if operation == Checked::Truncate {
            build.ins().bitcast(I64, MemFlagsData::new(), left)
        } else {
            left
        };
        let arguments = [
            build.ins().iconst(I64, operation as i64),
            left,
            right,
            build.ins().iconst(I32, i64::from(site.0)),
        ];
        build.ins().jump(report, &arguments.map(BlockArg::from));
        self.enter(after);
    }
}
