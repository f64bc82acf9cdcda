// The two transposes cancel only if the small operand is transposed first, a step that looks like a loss.
func.func @transposes(%x: tensor<128x512xf32>, %shift: tensor<1x128xf32>) -> tensor<128x512xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<128x512xf32>) -> tensor<512x128xf32>
  %1 = tosa.sub %0, %shift : (tensor<512x128xf32>, tensor<1x128xf32>) -> tensor<512x128xf32>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<512x128xf32>) -> tensor<128x512xf32>
  return %2 : tensor<128x512xf32>
}
