# Access by one device to the memory of another.

enums:
  ur_exp_peer_info_t:
    UR_PEER_ACCESS_SUPPORT: [0, int]
    UR_PEER_ATOMICS_SUPPORT: [1, int]

functions:
  urUsmP2PEnablePeerAccessExp:
    about: Lets one device reach the USM of another.
    id: 165
    params:
      - ur_device_handle_t commandDevice
      - ur_device_handle_t peerDevice

  urUsmP2PDisablePeerAccessExp:
    about: Ends one device's access to the USM of another.
    id: 166
    params:
      - ur_device_handle_t commandDevice
      - ur_device_handle_t peerDevice

  urUsmP2PPeerAccessGetInfoExp:
    about: Answers a query about one device's access to another.
    id: 167
    params:
      - ur_device_handle_t commandDevice
      - ur_device_handle_t peerDevice
      - ur_exp_peer_info_t propName
      - size_t propSize
      - void *pPropValue | out optional typed_by(propName) exact
      - size_t *pPropSizeRet | out optional
