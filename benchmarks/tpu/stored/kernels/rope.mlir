// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x128xf32, #vmem>, %arg1: memref<256x128xf32, #vmem>, %arg2: memref<256x128xf32, #vmem>, %arg3: memref<256x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<256x128xf32, #vmem>, vector<256x128xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<256x128xf32, #vmem>, vector<256x128xf32>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %2 = vector.load %arg2[%c0_3, %c0_4] : memref<256x128xf32, #vmem>, vector<256x128xf32>
    %3 = arith.mulf %0, %1 : vector<256x128xf32>
    %4 = vector.extract_strided_slice %0 offsets = [0, 64], sizes = [256, 64], strides = [1, 1] : vector<256x128xf32> to vector<256x64xf32>
    %cst = arith.constant 0.000000e+00 : f32
    %5 = vector.broadcast %cst : f32 to vector<256x64xf32>
    %6 = arith.subf %5, %4 : vector<256x64xf32>
    %7 = vector.extract_strided_slice %0 offsets = [0, 0], sizes = [256, 64], strides = [1, 1] : vector<256x128xf32> to vector<256x64xf32>
    %8 = tpu.concatenate %6, %7 in 1 : vector<256x64xf32>, vector<256x64xf32> -> vector<256x128xf32>
    %9 = arith.mulf %8, %2 : vector<256x128xf32>
    %10 = arith.addf %3, %9 : vector<256x128xf32>
    %c0_5 = arith.constant 0 : index
    %c0_6 = arith.constant 0 : index
    %11 = vector.load %arg3[%c0_5, %c0_6] : memref<256x128xf32, #vmem>, vector<256x128xf32>
    tpu.vector_store %arg3[%c0_5, %c0_6], %10 <strides = []> : memref<256x128xf32, #vmem>, vector<256x128xf32>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x128xf32, #vmem>, %arg1: memref<256x128xf32, #vmem>, %arg2: memref<256x128xf32, #vmem>, %arg3: memref<256x128xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<256x128xf32, #vmem>, vector<256x128xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<256x128xf32, #vmem>, vector<256x128xf32>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %2 = vector.load %arg2[%c0_3, %c0_4] : memref<256x128xf32, #vmem>, vector<256x128xf32>
    %3 = arith.mulf %0, %1 : vector<256x128xf32>
    %cst = arith.constant 0.000000e+00 : f32
    %4 = tpu.iota <dimensions = [1]> : vector<256x128xi32>
    %cst_5 = arith.constant dense<64> : vector<256x128xi32>
    %5 = arith.cmpi sge, %4, %cst_5 : vector<256x128xi32>
    %6 = vector.broadcast %cst : f32 to vector<256x128xf32>
    %7 = arith.subf %6, %0 : vector<256x128xf32>
    %8 = arith.select %5, %7, %0 : vector<256x128xi1>, vector<256x128xf32>
    %c64_i32 = arith.constant 64 : i32
    %9 = tpu.dynamic_rotate %8 by %c64_i32 dim 1 : vector<256x128xf32>, i32 -> vector<256x128xf32>
    %10 = arith.mulf %9, %2 : vector<256x128xf32>
    %11 = arith.addf %3, %10 : vector<256x128xf32>
    %c0_6 = arith.constant 0 : index
    %c0_7 = arith.constant 0 : index
    tpu.vector_store %arg3[%c0_6, %c0_7], %11 <strides = []> : memref<256x128xf32, #vmem>, vector<256x128xf32>, 
    return
  }
}
