// A bias is tiled to the full shape, and used twice. TOSA's ops broadcast by themselves, so the tile can go.
func.func @bias_add(%x: tensor<64x256xf32>, %bias: tensor<1x256xf32>) -> tensor<64x256xf32> {
  %rows = tosa.const_shape {values = dense<[64, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %wide = tosa.tile %bias, %rows : (tensor<1x256xf32>, !tosa.shape<2>) -> tensor<64x256xf32>
  %sum = tosa.add %x, %wide : (tensor<64x256xf32>, tensor<64x256xf32>) -> tensor<64x256xf32>
  %top = tosa.maximum %sum, %wide : (tensor<64x256xf32>, tensor<64x256xf32>) -> tensor<64x256xf32>
  return %top : tensor<64x256xf32>
}
