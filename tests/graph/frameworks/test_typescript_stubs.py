def test_types_pass_through_react_rxjs_lodash_and_queries(check):
    check("""
#- a.tsx
import React, { useState, useContext, createContext, forwardRef, memo } from 'react';
import { HttpClient } from '@angular/common/http';
import { useQuery, useMutation } from '@tanstack/react-query';
import { PickType } from '@nestjs/swagger';
import { sortBy } from 'lodash';
import { create } from 'zustand';
import { NextApiResponse } from 'next';
import useSWR from 'swr';
import axios from 'axios';
class Pet { name: string; age: number }
const Pets = createContext<Pet>(null);
const A: React.FC<Pet> = (props) => null;
const B = forwardRef<HTMLElement, Pet>((props) => null);
const C = memo((props: Pet) => null);
class D extends React.Component<Pet> {}
async function load(pet: Pet): Promise<Pet[]> {}
function Page(http: HttpClient) {
  <A name="" />;
// ^ references Pet.name
  <B name="" />;
// ^ references Pet.name
  <C name="" />;
// ^ references Pet.name
  <D name="" />;
// ^ references Pet.name
  const [pet, setPet] = useState<Pet>(), shared = useContext(Pets);
  setPet({ age: shared.name });
// ^ references Pet.age, Pet.name
  const { data } = useQuery({ queryFn: () => load() }), { mutate } = useMutation({ mutationFn: load });
  sortBy(data, 'age'); mutate({ name: '' });
// ^ references Pet.name
// ^ likely references Pet.age
  const pets = http.get<Pet>('/pet');
  pets.pipe(take(1), tap((one) => one.age)).subscribe(({ name }) => {});
// ^ references Pet.age, Pet.name
  pets.pipe(map(toOwner)).subscribe(({ name }) => {});
// ^ references
}
const useStore = create<Pet>()((set) => ({ name: '', grow: () => set({ age: 1 }) }));
// ^ references Pet, Pet.name, Pet.age
async function read(reply: NextApiResponse<Pet>) {
  const { data } = useSWR<Pet>('/pet'), response = await axios.create().get<Pet>('/pet');
  data.name + response.data.age;
// ^ references Pet.name, Pet.age
  reply.status(200).json({ age: 1 });
// ^ references Pet.age
  useStore((state) => state.name);
// ^ references Pet.name
}
class Named extends PickType(Pet, ['name'] as const) {}
// ^ references Pet.name
// ^ inherits Pet
""")
