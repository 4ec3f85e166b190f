# prebuildify drives node-gyp, and CMakeLists.txt is the only list of sources, so this hands over to cmake-js.
{
  "targets": [{
    "target_name": "isogloss",
    "type": "none",
    "actions": [{
      "action_name": "cmake_js",
      "inputs": ["CMakeLists.txt"],
      "outputs": ["<(PRODUCT_DIR)/isogloss.node"],
      "action": ["sh", "scripts/build-release.sh", "<(target_arch)", "<(PRODUCT_DIR)"]
    }]
  }]
}
