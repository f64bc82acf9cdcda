// input:v4 input:v5e input:v5p input:v6e input:v7x output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<8x64x128xbf16, #vmem>, %arg1: memref<64x1024xbf16, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1] : memref<8x64x128xbf16, #vmem>, vector<8x64x128xbf16>
    %1 = tpu.transpose %0, [1, 0, 2] : vector<8x64x128xbf16> -> vector<64x8x128xbf16>
    %2 = vector.shape_cast %1 : vector<64x8x128xbf16> to vector<64x1024xbf16>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %3 = vector.load %arg1[%c0_2, %c0_3] : memref<64x1024xbf16, #vmem>, vector<64x1024xbf16>
    tpu.vector_store %arg1[%c0_2, %c0_3], %2 <strides = []> : memref<64x1024xbf16, #vmem>, vector<64x1024xbf16>, 
    return
  }
}
