// The rules of acme.py fuse the first two ops into one of their own dialect, and drop the last.
func.func @bias_relu(%x: tensor<8x16xi32>, %b: tensor<8x16xi32>) -> tensor<8x16xi32> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<8x16xi32>}> : () -> tensor<8x16xi32>
  %0 = tosa.add %x, %b : (tensor<8x16xi32>, tensor<8x16xi32>) -> tensor<8x16xi32>
  %1 = tosa.maximum %0, %zero : (tensor<8x16xi32>, tensor<8x16xi32>) -> tensor<8x16xi32>
  %2 = "acme.add_max"(%1, %b) <{floor = 5 : i32}> : (tensor<8x16xi32>, tensor<8x16xi32>) -> tensor<8x16xi32>
  %3 = tosa.maximum %2, %zero : (tensor<8x16xi32>, tensor<8x16xi32>) -> tensor<8x16xi32>
  return %3 : tensor<8x16xi32>
}
