// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<2x64x4x128xbf16, #vmem>, %arg1: memref<2x64x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0, %c0_1, %c0_2] : memref<2x64x4x128xbf16, #vmem>, vector<2x64x4x128xbf16>
    %1 = arith.extf %0 : vector<2x64x4x128xbf16> to vector<2x64x4x128xf32>
    %2 = vector.extract_strided_slice %1 offsets = [0, 0, 1, 0], sizes = [2, 64, 1, 128], strides = [1, 1, 1, 1] : vector<2x64x4x128xf32> to vector<2x64x1x128xf32>
    %3 = vector.shape_cast %2 : vector<2x64x1x128xf32> to vector<2x64x128xf32>
    %cst = arith.constant 2.000000e+00 : f32
    %4 = vector.broadcast %cst : f32 to vector<2x64x128xf32>
    %5 = arith.mulf %3, %4 : vector<2x64x128xf32>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %c0_5 = arith.constant 0 : index
    %6 = vector.load %arg1[%c0_3, %c0_4, %c0_5] : memref<2x64x128xf32, #vmem>, vector<2x64x128xf32>
    tpu.vector_store %arg1[%c0_3, %c0_4, %c0_5], %5 <strides = []> : memref<2x64x128xf32, #vmem>, vector<2x64x128xf32>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<2x64x4x128xbf16, #vmem>, %arg1: memref<2x64x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %0 = tpu.memref_bitcast %arg0 : memref<2x64x4x128xbf16, #vmem> -> memref<2x64x2x128xi32, #vmem>
    %1 = tpu.memref_reshape %0 : memref<2x64x2x128xi32, #vmem> -> memref<2x128x128xi32, #vmem>
    %c0 = arith.constant 0 : index
    %2 = tpu.strided_load %1[%c0, %c0, %c0] <strides = [1, 2, 1]> : memref<2x128x128xi32, #vmem>, vector<2x64x128xi32>
    %cst = arith.constant dense<-65536> : vector<2x64x128xi32>
    %3 = arith.andi %2, %cst : vector<2x64x128xi32>
    %4 = tpu.bitcast %3 : vector<2x64x128xi32> -> vector<2x64x128xf32>
    %cst_0 = arith.constant 2.000000e+00 : f32
    %5 = vector.broadcast %cst_0 : f32 to vector<2x64x128xf32>
    %6 = arith.mulf %4, %5 : vector<2x64x128xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    tpu.vector_store %arg1[%c0_1, %c0_2, %c0_3], %6 <strides = []> : memref<2x64x128xf32, #vmem>, vector<2x64x128xf32>, 
    return
  }
}
