// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<512x128xf32, #vmem>, %arg1: memref<256x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<512x128xf32, #vmem>, vector<512x128xf32>
    %1 = vector.shape_cast %0 : vector<512x128xf32> to vector<256x2x128xf32>
    %cst = arith.constant dense<0xFF800000> : vector<256x128xf32>
    %2 = vector.multi_reduction <maximumf>, %1, %cst [1] : vector<256x2x128xf32> to vector<256x128xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %3 = vector.load %arg1[%c0_1, %c0_2] : memref<256x128xf32, #vmem>, vector<256x128xf32>
    tpu.vector_store %arg1[%c0_1, %c0_2], %2 <strides = []> : memref<256x128xf32, #vmem>, vector<256x128xf32>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<512x128xf32, #vmem>, %arg1: memref<256x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %cst = arith.constant dense<0xFF800000> : vector<256x128xf32>
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = tpu.memref_bitcast %arg0 : memref<512x128xf32, #vmem> -> memref<512x128xi32, #vmem>
    %c0_1 = arith.constant 0 : index
    %1 = tpu.strided_load %0[%c0_1, %c0_1] <strides = [2, 1]> : memref<512x128xi32, #vmem>, vector<256x128xi32>
    %c1 = arith.constant 1 : index
    %2 = tpu.strided_load %0[%c1, %c0_1] <strides = [2, 1]> : memref<512x128xi32, #vmem>, vector<256x128xi32>
    %3 = tpu.concatenate %1, %2 in 1 : vector<256x128xi32>, vector<256x128xi32> -> vector<256x256xi32>
    %4 = vector.extract_strided_slice %3 offsets = [0, 0], sizes = [256, 128], strides = [1, 1] : vector<256x256xi32> to vector<256x128xi32>
    %5 = vector.extract_strided_slice %3 offsets = [0, 128], sizes = [256, 128], strides = [1, 1] : vector<256x256xi32> to vector<256x128xi32>
    %6 = vector.shape_cast %4 : vector<256x128xi32> to vector<1x256x128xi32>
    %7 = vector.shape_cast %5 : vector<256x128xi32> to vector<1x256x128xi32>
    %8 = tpu.concatenate %6, %7 in 0 : vector<1x256x128xi32>, vector<1x256x128xi32> -> vector<2x256x128xi32>
    %9 = tpu.bitcast %8 : vector<2x256x128xi32> -> vector<2x256x128xf32>
    %10 = vector.multi_reduction <maximumf>, %9, %cst [0] : vector<2x256x128xf32> to vector<256x128xf32>
    tpu.vector_store %arg1[%c0, %c0_0], %10 <strides = []> : memref<256x128xf32, #vmem>, vector<256x128xf32>, 
    return
  }
}
