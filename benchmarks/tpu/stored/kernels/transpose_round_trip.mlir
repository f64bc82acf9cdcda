// input:v4 input:v5e input:v5p input:v6e input:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x256xf32, #vmem>, %arg1: memref<1x256xf32, #vmem>, %arg2: memref<256x256xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<256x256xf32, #vmem>, vector<256x256xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<1x256xf32, #vmem>, vector<1x256xf32>
    %2 = tpu.transpose %0, [1, 0] : vector<256x256xf32> -> vector<256x256xf32>
    %3 = vector.broadcast %1 : vector<1x256xf32> to vector<256x256xf32>
    %4 = arith.mulf %2, %3 : vector<256x256xf32>
    %cst = arith.constant 0.000000e+00 : f32
    %5 = vector.broadcast %cst : f32 to vector<256x256xf32>
    %6 = arith.maximumf %4, %5 : vector<256x256xf32>
    %7 = tpu.transpose %6, [1, 0] : vector<256x256xf32> -> vector<256x256xf32>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %8 = vector.load %arg2[%c0_3, %c0_4] : memref<256x256xf32, #vmem>, vector<256x256xf32>
    tpu.vector_store %arg2[%c0_3, %c0_4], %7 <strides = []> : memref<256x256xf32, #vmem>, vector<256x256xf32>, 
    return
  }
}
// -----
// output:v4 output:v5e output:v5p output:v6e
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x256xf32, #vmem>, %arg1: memref<1x256xf32, #vmem>, %arg2: memref<256x256xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<256x256xf32, #vmem>, vector<256x256xf32>
    %1 = tpu.memref_bitcast %arg1 : memref<1x256xf32, #vmem> -> memref<1x256xi32, #vmem>
    %c0_1 = arith.constant 0 : index
    %2 = vector.load %1[%c0_1, %c0_1] : memref<1x256xi32, #vmem>, vector<1x256xi32>
    %3 = vector.shape_cast %2 : vector<1x256xi32> to vector<1x1x256xi32>
    %4 = tpu.bitcast %3 : vector<1x1x256xi32> -> vector<1x1x256xf32>
    %5 = vector.shape_cast %4 : vector<1x1x256xf32> to vector<1x256xf32>
    %cst = arith.constant 0.000000e+00 : f32
    %6 = vector.broadcast %cst : f32 to vector<256x256xf32>
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %7 = vector.broadcast %5 : vector<1x256xf32> to vector<128x256xf32>
    %8 = tpu.transpose %7, [1, 0] : vector<128x256xf32> -> vector<256x128xf32>
    %9 = tpu.concatenate %8, %8 in 1 : vector<256x128xf32>, vector<256x128xf32> -> vector<256x256xf32>
    %10 = arith.mulf %0, %9 : vector<256x256xf32>
    %11 = arith.maximumf %10, %6 : vector<256x256xf32>
    tpu.vector_store %arg2[%c0_2, %c0_3], %11 <strides = []> : memref<256x256xf32, #vmem>, vector<256x256xf32>, 
    return
  }
}
// -----
// output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<256x256xf32, #vmem>, %arg1: memref<1x256xf32, #vmem>, %arg2: memref<256x256xf32, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<256x256xf32, #vmem>, vector<256x256xf32>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %1 = vector.load %arg1[%c0_1, %c0_2] : memref<1x256xf32, #vmem>, vector<1x256xf32>
    %cst = arith.constant 0.000000e+00 : f32
    %2 = vector.broadcast %cst : f32 to vector<256x256xf32>
    %c0_3 = arith.constant 0 : index
    %c0_4 = arith.constant 0 : index
    %3 = vector.broadcast %1 : vector<1x256xf32> to vector<128x256xf32>
    %4 = tpu.transpose %3, [1, 0] : vector<128x256xf32> -> vector<256x128xf32>
    %5 = tpu.concatenate %4, %4 in 1 : vector<256x128xf32>, vector<256x128xf32> -> vector<256x256xf32>
    %6 = arith.mulf %0, %5 : vector<256x256xf32>
    %7 = arith.maximumf %6, %2 : vector<256x256xf32>
    tpu.vector_store %arg2[%c0_3, %c0_4], %7 <strides = []> : memref<256x256xf32, #vmem>, vector<256x256xf32>, 
    return
  }
}
