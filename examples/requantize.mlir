// Weights are dequantized and quantized again. That cancels, under an assumption that the result reports.
func.func @requantize(%data: tensor<8x64xf8E4M3FN>, %scales: tensor<8x2xf8E8M0FNU>)
    -> (tensor<8x64xf8E4M3FN>, tensor<8x2xf8E8M0FNU>) {
  %wide = tosa.cast_from_block_scaled %data, %scales {block_size = BLOCK_SIZE_32}
      : (tensor<8x64xf8E4M3FN>, tensor<8x2xf8E8M0FNU>) -> tensor<8x64xf32>
  %d, %s = tosa.cast_to_block_scaled %wide {block_size = BLOCK_SIZE_32}
      : (tensor<8x64xf32>) -> (tensor<8x64xf8E4M3FN>, tensor<8x2xf8E8M0FNU>)
  return %d, %s : tensor<8x64xf8E4M3FN>, tensor<8x2xf8E8M0FNU>
}
