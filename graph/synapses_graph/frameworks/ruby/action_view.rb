# A view has the methods of every helper, which a hook supplies.

class Base
end
