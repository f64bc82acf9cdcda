// input:v4 input:v5e input:v5p input:v6e input:v7x output:v4
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x2048xf32, #vmem>, %arg1: memref<64x16x128xi8, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<64x2048xf32, #vmem>, vector<64x2048xf32>
    %1 = vector.shape_cast %0 : vector<64x2048xf32> to vector<64x16x128xf32>
    %cst = arith.constant 1.600000e+01 : f32
    %2 = vector.broadcast %cst : f32 to vector<64x16x128xf32>
    %3 = arith.mulf %1, %2 : vector<64x16x128xf32>
    %c-127_i32 = arith.constant -127 : i32
    %c127_i32 = arith.constant 127 : i32
    %4 = arith.sitofp %c-127_i32 : i32 to f32
    %5 = vector.broadcast %4 : f32 to vector<64x16x128xf32>
    %6 = arith.maximumf %5, %3 : vector<64x16x128xf32>
    %7 = arith.sitofp %c127_i32 : i32 to f32
    %8 = vector.broadcast %7 : f32 to vector<64x16x128xf32>
    %9 = arith.minimumf %8, %6 : vector<64x16x128xf32>
    %10 = arith.fptosi %9 : vector<64x16x128xf32> to vector<64x16x128xi32>
    %11 = arith.trunci %10 : vector<64x16x128xi32> to vector<64x16x128xi8>
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    %c0_3 = arith.constant 0 : index
    %12 = vector.load %arg1[%c0_1, %c0_2, %c0_3] : memref<64x16x128xi8, #vmem>, vector<64x16x128xi8>
    tpu.vector_store %arg1[%c0_1, %c0_2, %c0_3], %11 <strides = []> : memref<64x16x128xi8, #vmem>, vector<64x16x128xi8>, 
    return
  }
}
// -----
// output:v5e output:v5p output:v6e output:v7x
#vmem = #tpu.memory_space<vmem>
module @kernel {
  func.func @kernel(%arg0: memref<64x2048xf32, #vmem>, %arg1: memref<64x16x128xi8, #vmem>) attributes {dimension_semantics = [], scalar_prefetch = 0 : i64, scratch_operands = 0 : i64, tpu.core_type = #tpu.core_type<tc>} {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %0 = vector.load %arg0[%c0, %c0_0] : memref<64x2048xf32, #vmem>, vector<64x2048xf32>
    %cst = arith.constant 1.600000e+01 : f32
    %cst_1 = arith.constant dense<1.270000e+02> : vector<64x2048xf32>
    %cst_2 = arith.constant dense<-1.270000e+02> : vector<64x2048xf32>
    %1 = vector.broadcast %cst : f32 to vector<64x2048xf32>
    %2 = arith.mulf %0, %1 : vector<64x2048xf32>
    %3 = arith.maximumf %cst_2, %2 : vector<64x2048xf32>
    %4 = arith.minimumf %cst_1, %3 : vector<64x2048xf32>
    %5 = arith.fptosi %4 : vector<64x2048xf32> to vector<64x2048xi32>
    %6 = arith.trunci %5 : vector<64x2048xi32> to vector<64x2048xi8>
    %c0_3 = arith.constant 0 : index
    %7 = vector.shape_cast %6 : vector<64x2048xi8> to vector<64x16x128xi8>
    tpu.vector_store %arg1[%c0_3, %c0_3, %c0_3], %7 <strides = []> : memref<64x16x128xi8, #vmem>, vector<64x16x128xi8>, 
    return
  }
}
