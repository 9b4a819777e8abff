# Graphs that are captured from queues.

handles:
  ur_exp_graph_handle_t: INVALID_GRAPH
  ur_exp_executable_graph_handle_t: INVALID_GRAPH

callbacks:
  ur_exp_graph_destruction_callback_t:
    returns: void
    params:
      - void *pUserData

functions:
  urGraphCreateExp:
    about: Makes an empty graph.
    id: 296
    params:
      - ur_context_handle_t hContext
      - ur_exp_graph_handle_t *phGraph | out alloc

  urGraphDestroyExp:
    about: Ends a graph.
    id: 302
    only_releases: true
    params:
      - ur_exp_graph_handle_t hGraph | release

  urQueueBeginGraphCaptureExp:
    about: Starts to capture a queue's commands in a new graph.
    id: 297
    params:
      - ur_queue_handle_t hQueue

  urQueueBeginCaptureIntoGraphExp:
    about: Starts to capture a queue's commands in this graph.
    id: 298
    params:
      - ur_queue_handle_t hQueue
      - ur_exp_graph_handle_t hGraph

  urQueueEndGraphCaptureExp:
    about: Ends a capture, and gives its graph.
    id: 299
    params:
      - ur_queue_handle_t hQueue
      - ur_exp_graph_handle_t *phGraph | out alloc

  urQueueIsGraphCaptureEnabledExp:
    about: Tells whether a queue is being captured.
    id: 304
    params:
      - ur_queue_handle_t hQueue
      - bool *pResult | out

  urQueueGetGraphExp:
    about: Gives the graph that a queue is being captured in.
    id: 314
    params:
      - ur_queue_handle_t hQueue
      - ur_exp_graph_handle_t *phGraph | out

  urGraphInstantiateGraphExp:
    about: Makes a graph ready to run.
    id: 307
    params:
      - ur_exp_graph_handle_t hGraph
      - ur_exp_executable_graph_handle_t *phExecGraph | out alloc

  urEnqueueGraphExp:
    about: Enqueues a run of a graph.
    id: 308
    params:
      - ur_queue_handle_t hQueue
      - ur_exp_executable_graph_handle_t hGraph
      - uint32_t numEventsInWaitList
      - const ur_event_handle_t *phEventWaitList | optional count(numEventsInWaitList)
      - ur_event_handle_t *phEvent | out optional alloc

  urGraphExecutableGraphDestroyExp:
    about: Ends a graph that was made ready to run.
    id: 303
    only_releases: true
    params:
      - ur_exp_executable_graph_handle_t hExecutableGraph | release

  urGraphIsEmptyExp:
    about: Tells whether a graph has no commands.
    id: 305
    params:
      - ur_exp_graph_handle_t hGraph
      - bool *pResult | out

  urGraphGetIdExp:
    about: Gives a number that only this graph has.
    id: 326
    params:
      - ur_exp_graph_handle_t hGraph
      - uint64_t *pGraphId | out

  urGraphSetDestructionCallbackExp:
    about: Names a function to call when a graph ends.
    id: 315
    params:
      - ur_exp_graph_handle_t hGraph
      - ur_exp_graph_destruction_callback_t pfnCallback
      - void *pUserData | optional

  urGraphDumpContentsExp:
    about: Writes a description of a graph to a file.
    id: 306
    params:
      - ur_exp_graph_handle_t hGraph
      - const char *filePath

  urGraphGetNativeHandleExp:
    about: Gives the driver's object for a graph.
    id: 320
    params:
      - ur_exp_graph_handle_t hGraph
      - ur_native_handle_t *phNativeGraph | out

  urGraphExecutableGraphGetNativeHandleExp:
    about: Gives the driver's object for a graph that is ready to run.
    id: 321
    params:
      - ur_exp_executable_graph_handle_t hExecutableGraph
      - ur_native_handle_t *phNativeExecutableGraph | out
