"""The functions of Lodash that pass items on, or that name their fields in strings."""

from pathlib import Path

from synapses_graph.wiring.models import Framework, Stub

FRAMEWORK = Framework(
    name="Lodash",
    stub=Stub(
        Path(__file__).with_name("lodash.d.ts"),
        (
            "lodash{,-es}.{cloneDeep,pick,get,filter,find,map,groupBy,keyBy,merge,chunk}",
            "lodash{,-es}.{clone,debounce,throttle,memoize,once}=cloneDeep",
            "lodash{,-es}.{omit,pickBy,omitBy}=pick",
            "lodash{,-es}.{set,has}=get",
            "lodash{,-es}.{sortBy,orderBy,uniqBy,uniq,reject,compact,remove}=filter",
            "lodash{,-es}.{findLast,first,last,head,maxBy,minBy}=find",
            "lodash{,-es}.{sumBy,countBy,some,every,forEach,each,findIndex}=map",
        ),
    ),
)
