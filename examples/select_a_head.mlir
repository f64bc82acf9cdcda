// Target: tpu-v5e
// out[...] = x[...][:, 3, :] in Pallas. Two bf16 heads share each 32-bit word, so one strided load finds the head.
#vmem = #tpu.memory_space<vmem>
func.func @select_a_head(%x: memref<256x8x128xbf16, #vmem>, %out: memref<256x128xbf16, #vmem>) {
  %c0 = arith.constant 0 : index
  %all = vector.load %x[%c0, %c0, %c0] : memref<256x8x128xbf16, #vmem>, vector<256x8x128xbf16>
  %head = vector.extract_strided_slice %all offsets = [0, 3, 0], sizes = [256, 1, 128], strides = [1, 1, 1]
      : vector<256x8x128xbf16> to vector<256x1x128xbf16>
  %rows = vector.shape_cast %head : vector<256x1x128xbf16> to vector<256x128xbf16>
  tpu.vector_store %out[%c0, %c0], %rows <strides = []> : memref<256x128xbf16, #vmem>, vector<256x128xbf16>,
  return
}
