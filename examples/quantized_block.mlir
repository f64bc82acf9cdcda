// An int8 block with four transposes of bytes, which the target of tiny.py cannot run.
func.func @block(%x: tensor<1x64x32xi8>, %w: tensor<1x48x32xi8>) -> tensor<1x48x64xi8> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %zero32 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %scale = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<38> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.transpose %x {perms = array<i32: 0, 2, 1>} : (tensor<1x64x32xi8>) -> tensor<1x32x64xi8>
  %1 = tosa.clamp %0 {min_val = 0 : i8, max_val = 127 : i8} : (tensor<1x32x64xi8>) -> tensor<1x32x64xi8>
  %2 = tosa.transpose %1 {perms = array<i32: 0, 2, 1>} : (tensor<1x32x64xi8>) -> tensor<1x64x32xi8>
  %3 = tosa.transpose %w {perms = array<i32: 0, 2, 1>} : (tensor<1x48x32xi8>) -> tensor<1x32x48xi8>
  %4 = tosa.matmul %2, %3, %zero, %zero : (tensor<1x64x32xi8>, tensor<1x32x48xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x64x48xi32>
  %5 = tosa.rescale %4, %scale, %shift, %zero32, %zero {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<1x64x48xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x64x48xi8>
  %6 = tosa.transpose %5 {perms = array<i32: 0, 2, 1>} : (tensor<1x64x48xi8>) -> tensor<1x48x64xi8>
  return %6 : tensor<1x48x64xi8>
}
