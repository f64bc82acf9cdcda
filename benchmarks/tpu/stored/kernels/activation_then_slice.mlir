// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x512xf32, #vmem>, %arg1: memref<256x64xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<256x512xf32, #vmem>, vector<256x512xf32>
    %1 = math.tanh %0 : vector<256x512xf32>
    %2 = vector.extract_strided_slice %1 offsets = [0, 96], sizes = [256, 64], strides = [1, 1] : vector<256x512xf32> to vector<256x64xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %3 = vector.load %arg1[%c0_1, %c0_2] : memref<256x64xf32, #vmem>, vector<256x64xf32>
    tpu.vector_store %arg1[%c0_1, %c0_2], %2 <strides = []> : memref<256x64xf32, #vmem>, vector<256x64xf32>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x512xf32, #vmem>, %arg1: memref<256x64xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = tpu.iota <dimensions = [1]> : vector<256x128xi32>
    %cst = arith.constant dense<96> : vector<256x128xi32>
    %1 = arith.cmpi sge, %0, %cst : vector<256x128xi32>
    %c0_1 = arith.constant 0 : index
    %2 = vector.load %arg0[%c0_1, %c0_1] : memref<256x512xf32, #vmem>, vector<256x128xf32>
    %c128 = arith.constant 128 : index
    %3 = vector.load %arg0[%c0_1, %c128] : memref<256x512xf32, #vmem>, vector<256x128xf32>
    %4 = arith.select %1, %2, %3 : vector<256x128xi1>, vector<256x128xf32>
    %c32_i32 = arith.constant 32 : i32
    %5 = tpu.dynamic_rotate %4 by %c32_i32 dim 1 : vector<256x128xf32>, i32 -> vector<256x128xf32>
    %6 = vector.extract_strided_slice %5 offsets = [0, 0], sizes = [256, 64], strides = [1, 1] : vector<256x128xf32> to vector<256x64xf32>
    %7 = math.tanh %6 : vector<256x64xf32>
    tpu.vector_store %arg1[%c0, %c0_0], %7 <strides = []> : memref<256x64xf32, #vmem>, vector<256x64xf32>, 
    return
  }
}
